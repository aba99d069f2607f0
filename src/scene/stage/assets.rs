//! What only drawing needs of a document.

use std::sync::Arc;

use crate::formats::buildings::BuildingMesh;
use crate::job::{Loaded, Progress};
use crate::model::{Airframe, Fit, Model};
use crate::render::Prism;
use crate::scene::content::{Content, Earlier};
use crate::scene::document::{Document, ModelChoice, TileChoice};
use crate::scene::error::SceneError;
use crate::swarm::builtin_airframe;
use crate::tiles::Imagery;

#[derive(Clone)]
pub(in crate::scene) struct Assets {
    pub airframe: Arc<Airframe>,
    pub imagery: Option<Imagery>,
    pub buildings: Option<Arc<BuildingMesh>>,
    pub prisms: Vec<Prism>,
}

impl Assets {
    /// Loads the model beside the content, and keeps what it can of `old`, which goes with `earlier`.
    pub fn load_with_content(
        earlier: Earlier,
        old: Option<&Self>,
        document: &Document,
        progress: &Progress,
    ) -> Result<Loaded<(Content, Self)>, SceneError> {
        let imagery = match earlier.with_same(document, |d| (&d.imagery, &d.credit), []).and(old) {
            Some(old) => old.imagery.clone(),
            None => open_imagery(document)?,
        };
        let ModelChoice { file, .. } = &document.model;
        let load_airframe = || match earlier.with_same(document, |d| &d.model, file).and(old) {
            Some(old) => Ok(Loaded { value: old.airframe.clone(), warnings: Vec::new() }),
            None => {
                let same_file = earlier.with_same(document, |d| &d.model.file, file).and(old);
                airframe(&document.model, same_file.map(|old| old.airframe.model().clone()))
            }
        };
        let (content, airframe) =
            rayon::join(|| Content::load_after(earlier, document.clone(), progress), load_airframe);
        let mut warnings = Vec::new();
        let (content, airframe) = (content?.unpack(&mut warnings), airframe?.unpack(&mut warnings));

        let same_buildings = earlier.with_same(document, |d| (&d.buildings, &d.terrain), &document.buildings);
        let buildings = match same_buildings.and(old) {
            Some(old) => old.buildings.clone(),
            None if content.buildings.is_empty() => None,
            None => {
                let all = content.buildings.iter().map(|(_, buildings)| buildings.clone()).collect();
                Some(Arc::new(BuildingMesh::new(&all, content.terrain.as_ref(), progress)?))
            }
        };
        let prisms = content.zones.prisms(content.placement().site(), content.terrain.as_ref());
        Ok(Loaded { value: (content, Self { airframe, imagery, buildings, prisms }), warnings })
    }
}

fn open_imagery(document: &Document) -> Result<Option<Imagery>, SceneError> {
    let Some(source) = document.imagery.as_ref().and_then(TileChoice::allowed).cloned() else { return Ok(None) };
    Ok(Some(Imagery::open(&document.credit.iter().fold(source, |source, credit| source.with_credit(credit)))?))
}

fn airframe(choice: &ModelChoice, model: Option<Arc<Model>>) -> Result<Loaded<Arc<Airframe>>, SceneError> {
    let mut warnings = Vec::new();
    if *choice == ModelChoice::default() {
        return Ok(Loaded { value: builtin_airframe(), warnings });
    }
    let model = match (model, &choice.file) {
        (Some(model), _) => model,
        (None, Some(file)) => Arc::new(Model::load(file)?.unpack(&mut warnings)),
        (None, None) => Arc::new(Model::builtin()),
    };
    let fit = Fit { size: choice.size, forward: choice.forward };
    Ok(Loaded { value: Arc::new(Airframe::new(model, fit)), warnings })
}
