//! Why a model could not be loaded.

use std::fmt;
use std::path::PathBuf;

/// A model could not be loaded.
#[derive(Debug, thiserror::Error)]
pub struct ModelError {
    /// The file, unless the model came from memory.
    pub file: Option<PathBuf>,
    /// What is wrong with it.
    pub fault: ModelFault,
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{}: {}", file.display(), self.fault),
            None => self.fault.fmt(f),
        }
    }
}

/// What is wrong with a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelFault {
    /// The file could not be read.
    #[error("{0}")]
    Unreadable(std::io::Error),
    /// The file is of another kind.
    #[error("not a glTF model (.gltf or .glb)")]
    NotGltf,
    /// The file is glTF of this other version.
    #[error("glTF version {} is not supported; convert the model to glTF 2.0", .0.escape_debug())]
    Version(String),
    /// The file cannot be drawn without this extension.
    #[error("the model requires the extension {}, which is not supported", .0.escape_debug())]
    Extension(String),
    /// The file breaks the rules of glTF, or a part of it is missing.
    #[error("{0}")]
    Broken(String),
    /// The model is past a limit.
    #[error("the model has more than the limit of {limit} {what}")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many are allowed.
        limit: usize,
    },
    /// The default scene has no triangles.
    #[error("the model has no triangles, so there is nothing to draw")]
    Empty,
}

impl ModelFault {
    /// Says which part of the file is broken.
    pub(super) fn within(self, place: impl fmt::Display) -> Self {
        match self {
            Self::Broken(_) | Self::Unreadable(_) => Self::Broken(format!("{place}: {self}")),
            other => other,
        }
    }
}
