//! What a scene reads, and so what no output may replace.

use std::path::PathBuf;

use super::{Document, Stage};
use crate::files::Inputs;

impl Document {
    /// Every file and folder that it names, tiles included.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let tiles = self.imagery.iter().chain(&self.terrain).filter_map(|tiles| tiles.allowed()?.path());
        self.paths().into_iter().chain(tiles.map(PathBuf::from)).collect()
    }
}

impl Stage {
    /// Those of its document, and the files that its model names.
    pub fn inputs(&self) -> Inputs {
        self.content.document.inputs().iter().chain(self.looks.airframe.model().side_files()).collect()
    }
}
