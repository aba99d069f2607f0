//! What the window and the command line both go through. Nothing here opens a GPU.
//!
//! - A [`Document`] is everything that a user sets, and is saved as a scene file.
//! - [`Content`] is what it names, read and planned: the drones' motion, the site, the zones.
//! - A [`Stage`] is content ready to draw at one moment: it adds the model, the swarm and the scenery.
//! - A [`Scene`] joins a [`History`] of documents to a [`Player`] of the stage, and loads in the background.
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
mod content;
mod document;
mod error;
mod history;
mod loader;
mod player;
mod session;
mod stage;
#[cfg(feature = "desktop")]
mod watcher;

pub use checker::Checker;
pub use content::{Content, Export, Motion, Place};
pub use document::{
    Datum, Document, FORMAT_VERSION, FleetChoice, Light, MAX_SCENE_BYTES, ModelChoice, Role, Site, TileChoice,
};
pub use error::{Conflict, Lacking, Message, SceneError};
pub use history::History;
#[cfg(feature = "desktop")]
pub use history::{Recovery, RecoveryCopy};
pub use player::{Clock, Details, Player};
pub use session::Scene;
pub use stage::{Stage, View};

#[cfg(test)]
pub(crate) use content::PlacedMotion;
