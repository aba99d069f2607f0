use std::path::{Path, PathBuf};

use crate::formation::FormationError;
use crate::formats::FormatError;
use crate::formats::buildings::MeshError;
use crate::geodesy::GeodesyError;
use crate::job::{Cancelled, Panicked, Setting, Warning};
use crate::model::ModelError;
use crate::render::TooManyForDevice;
use crate::safety::CheckError;
use crate::swarm::SwarmError;
use crate::tiles::TileError;

/// Why a scene could not be read, loaded or saved. It displays as one line.
#[derive(Debug, thiserror::Error)]
pub enum SceneError {
    /// A setting makes no sense.
    #[error("{0}")]
    Setting(String),
    /// A file holds areas, and nobody has said what they are for.
    #[error("{}: say what its role is: a fence, zones to keep out of, or buildings", .0.display())]
    UnstatedRole(PathBuf),
    /// There are zones, but the show's place among them is not known.
    #[error("the show has no {0}, so it cannot be checked against zones; set one")]
    Unplaced(Lacking),
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] FormatError),
    /// Saving would lose what a scene file holds; [`Scene::save_over`](super::Scene::save_over) does so.
    #[error("{0}: {1}")]
    Conflict(PathBuf, Conflict),
    /// A formation cannot be made or flown.
    #[error(transparent)]
    Formation(#[from] FormationError),
    /// The model cannot be used.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The site is no place on Earth.
    #[error(transparent)]
    Site(#[from] GeodesyError),
    /// Imagery or terrain cannot be had.
    #[error(transparent)]
    Tiles(#[from] TileError),
    /// The buildings cannot be stood on the ground.
    #[error(transparent)]
    Buildings(#[from] MeshError),
    /// The safety check cannot be made.
    #[error(transparent)]
    Check(#[from] CheckError),
    /// A drone cannot be drawn.
    #[error(transparent)]
    Swarm(#[from] SwarmError),
    /// The drones are more than [`Scene::set_max_drones`](super::Scene::set_max_drones) allows.
    #[error(transparent)]
    TooManyDrones(#[from] TooManyForDevice),
    /// A live fleet cannot be received or recorded.
    #[cfg(feature = "live")]
    #[error(transparent)]
    Live(#[from] crate::live::LiveError),
    /// Background work broke off.
    #[error(transparent)]
    Panicked(#[from] Panicked),
    /// The work was stopped.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl SceneError {
    /// The settings that would mend it.
    pub fn settings(&self) -> &'static [Setting] {
        match self {
            Self::UnstatedRole(_) => &[Setting::Fence, Setting::KeepOut, Setting::Buildings],
            Self::Unplaced(lacking) => lacking.settings(),
            Self::File(error) => error.settings(),
            _ => &[],
        }
    }

    pub(super) fn in_file(path: &Path, problem: impl std::fmt::Display) -> Self {
        FormatError::invalid(problem).in_file(path).into()
    }
}

pub(super) fn absolute(path: &Path) -> Result<PathBuf, SceneError> {
    std::path::absolute(path).map_err(|error| SceneError::in_file(path, error))
}

/// What saving would lose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    /// The scene's own file has changed since it was read or written.
    #[error("it was changed by another program")]
    OutsideEdit,
    /// The file holds a scene that this one did not come from.
    #[error("it holds another scene")]
    OtherScene,
}

/// What is not known of a show's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Lacking {
    /// Where it is.
    #[error("site")]
    Site,
    /// Which way it faces.
    #[error("bearing")]
    Bearing,
}

impl Lacking {
    pub(super) fn settings(self) -> &'static [Setting] {
        if self == Self::Site { &[Setting::Origin, Setting::Bearing] } else { &[Setting::Bearing] }
    }
}

/// Something that the user should be told. It displays as one line.
#[derive(Debug, thiserror::Error)]
pub enum Message {
    /// A request failed, and the scene is as it was.
    #[error(transparent)]
    Error(SceneError),
    /// A request succeeded, but not quite as asked.
    #[error("{0}")]
    Warning(Warning),
}

#[derive(Default)]
pub(super) struct Messages(pub Vec<Message>);

impl Messages {
    pub fn warn(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        self.0.extend(warnings.into_iter().map(Message::Warning));
    }

    pub fn fail(&mut self, error: impl Into<SceneError>) {
        self.0.push(Message::Error(error.into()));
    }

    /// As [`Result::ok`], but the user is told of the error.
    pub fn ok<T>(&mut self, result: Result<T, impl Into<SceneError>>) -> Option<T> {
        result.map_err(|error| self.fail(error)).ok()
    }
}
