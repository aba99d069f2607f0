use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::tiles::{TileError, TileSource};

/// A word this long in a URL is taken for a key.
const KEY_LENGTH: usize = 20;

/// A source of tiles, with who chose it. One that is parsed or converted is the user's own choice; a server that
/// a scene file names stays off until the user allows it. It displays no more of a URL than its host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TileChoice {
    source: TileSource,
    is_from_file: bool,
    is_allowed: bool,
}

impl TileChoice {
    /// The source, whether or not it may be opened.
    pub fn source(&self) -> &TileSource {
        &self.source
    }

    pub(in crate::scene) fn allowed(&self) -> Option<&TileSource> {
        self.is_allowed.then_some(&self.source)
    }

    pub(super) fn allow(&mut self) {
        self.is_allowed = true;
    }

    /// Whether saving it would write a key that no scene file held before.
    pub(super) fn would_leak_key(&self) -> bool {
        !self.is_from_file && self.may_hold_key()
    }

    pub(in crate::scene) fn may_hold_key(&self) -> bool {
        let url = self.source.unredacted();
        let has_long_word = url.split(['/', '.', '{', '}', '_']).any(|word| word.len() >= KEY_LENGTH);
        self.source.path().is_none() && (url.contains(['?', '@']) || has_long_word)
    }

    /// The same choice with its file or folder at `moved(path)`. A folder's template of `{z}` and so on is kept.
    pub(super) fn with_path(self, moved: impl FnOnce(&Path) -> std::path::PathBuf) -> Result<Self, TileError> {
        let Some(path) = self.source.path() else { return Ok(self) };
        let typed = self.source.unredacted();
        let mut text = moved(path).to_string_lossy().into_owned();
        if let Some(template) = typed.find('{') {
            text = format!("{}/{}", text.trim_end_matches('/'), &typed[template..]);
        }
        Ok(Self { source: text.parse()?, ..self })
    }
}

impl From<TileSource> for TileChoice {
    fn from(source: TileSource) -> Self {
        Self { source, is_from_file: false, is_allowed: true }
    }
}

impl FromStr for TileChoice {
    type Err = TileError;

    fn from_str(typed: &str) -> Result<Self, TileError> {
        typed.parse::<TileSource>().map(Self::from)
    }
}

impl fmt::Display for TileChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

impl TryFrom<String> for TileChoice {
    type Error = TileError;

    fn try_from(written: String) -> Result<Self, TileError> {
        let source: TileSource = written.parse()?;
        Ok(Self { is_allowed: !source.is_remote(), is_from_file: true, source })
    }
}

impl From<TileChoice> for String {
    fn from(choice: TileChoice) -> Self {
        choice.source.unredacted().to_owned()
    }
}
