use std::path::{Path, PathBuf};

use crate::formation::FormationError;
use crate::formats::FormatError;
use crate::formats::buildings::MeshError;
use crate::geodesy::GeodesyError;
use crate::job::Cancelled;
use crate::live::LiveError;
use crate::model::ModelError;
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
    #[error("{}: say what its role is: give it with --fence, --keep-out or --buildings", .0.display())]
    UnstatedRole(PathBuf),
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] FormatError),
    /// Saving would lose what a scene file holds; [`Scene::save_over`](super::Scene::save_over) does so.
    #[error("{0}: {1}")]
    Conflict(PathBuf, super::Conflict),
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
    /// A live fleet cannot be received or recorded.
    #[error(transparent)]
    Live(#[from] LiveError),
    /// Background work could not start, or broke off.
    #[error("background work failed: {0}")]
    Background(String),
    /// The work was stopped.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl SceneError {
    pub(super) fn in_file(path: &Path, problem: impl std::fmt::Display) -> Self {
        FormatError::invalid(problem).in_file(path).into()
    }
}

pub(super) fn absolute(path: &Path) -> Result<PathBuf, SceneError> {
    std::path::absolute(path).map_err(|error| SceneError::in_file(path, error))
}
