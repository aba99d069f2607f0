//! What the window and the command line both go through. Nothing here opens a GPU.
//!
//! - A [`Document`] is everything that a user sets, and is saved as a scene file.
//! - [`Content`] is what it names, read and planned: the drones' motion, the site, the zones.
//! - A [`Stage`] is content ready to draw at one moment: it adds the model, the swarm and the scenery.
//! - A [`Scene`] is a stage that plays and is edited, with its slow work in the background.
//!
//! ```
//! use geoswarm::job::Progress;
//! use geoswarm::scene::{Document, Scene};
//!
//! let mut scene = Scene::load(Document::default(), &Progress::default())?;
//! scene.edit(|document| document.fleet.count = 50);
//! assert_eq!(scene.swarm().len(), 200); // The old drones fly until the new ones are ready.
//! scene.finish_work();
//! assert_eq!(scene.swarm().len(), 50);
//! # Ok::<(), geoswarm::scene::SceneError>(())
//! ```

mod checker;
mod checking;
mod clock;
mod content;
mod document;
mod editing;
mod error;
mod exporting;
mod file;
mod framing;
mod history;
mod inputs;
mod inspect;
mod light;
mod live;
mod looks;
mod merge;
mod migration;
mod playing;
mod recovery;
mod routing;
mod saving;
mod site;
mod stage;
mod steering;
mod tile_choice;
mod watcher;
mod worker;
mod writing;
mod zones;

pub use clock::Clock;
pub use content::{Content, Motion};
pub use document::{Document, FleetChoice, ModelChoice};
pub use error::SceneError;
pub use exporting::Export;
pub use file::{FORMAT_VERSION, MAX_SCENE_BYTES};
pub use framing::View;
pub use inspect::Details;
pub use light::Light;
pub use playing::{Message, Scene};
pub use recovery::{Recovery, RecoveryCopy};
pub use routing::Role;
pub use saving::Conflict;
pub use site::{Datum, Site};
pub use stage::Stage;
pub use tile_choice::TileChoice;
