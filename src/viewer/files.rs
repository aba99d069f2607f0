//! Opening, saving and exporting: what to ask for, and what to do with the answer.

use std::path::{Path, PathBuf};

use super::desk::Desk;
use super::exports::{self, Export};
use super::messages::Tone;
use super::prompt::{Answer, Prompt, Question};
use crate::formation::{Shape, Step};
use crate::scene::{ModelChoice, View};

/// What a path is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Open,
    Save,
    Model,
    Logo,
    /// For a step of the storyboard, or else for the text box.
    Font(Option<usize>),
    Imagery,
    Terrain,
    Buildings,
    Fence,
    KeepOut,
    Export(Export),
}

impl Purpose {
    fn question(self) -> Question {
        const TILES: &str =
            "A tile folder, .mbtiles or .pmtiles, or a URL with {z}, {x} and {y}, which uses the network";
        const ZONES: &str = "Polygons in GeoJSON or KML";
        let (title, hint, writes): (_, _, &[_]) = match self {
            Self::Open => ("Open", "A scene, show, log, model, logo or map; or drop it on the window", &[]),
            Self::Save => ("Save the scene", "With its site, model and camera", &["toml"]),
            Self::Model => ("Choose a model", "glTF or GLB", &[]),
            Self::Logo => ("Add a logo", "PNG, JPEG, WebP or SVG", &[]),
            Self::Font(_) => ("Choose a font", "TrueType or OpenType", &[]),
            Self::Imagery => ("Choose imagery", TILES, &[]),
            Self::Terrain => ("Choose terrain", TILES, &[]),
            Self::Buildings => ("Choose buildings", "Footprints in GeoJSON", &[]),
            Self::Fence => ("Add a fence", ZONES, &[]),
            Self::KeepOut => ("Add keep-out zones", ZONES, &[]),
            Self::Export(export) => return export.question(),
        };
        Question { title, hint, writes }
    }
}

#[derive(Default)]
pub(super) struct Files {
    asking: Option<(Purpose, Prompt)>,
    /// A font that was chosen for the text box, until it takes it.
    pub font: Option<PathBuf>,
}

impl Files {
    pub fn is_asking(&self) -> bool {
        self.asking.is_some()
    }
}

impl Desk {
    pub fn ask_for(&mut self, purpose: Purpose) {
        if let Purpose::Export(export) = purpose {
            self.exports.suggest(export, &self.scene, &self.view);
        }
        let question = purpose.question();
        let suggestion = question.writes.first().map_or_else(PathBuf::new, |extension| {
            let named_after = self.scene.file().or(self.scene.document().files.first().map(PathBuf::as_path));
            let path = named_after.unwrap_or(Path::new("swarm")).with_extension(extension);
            let path = if self.is_playing(&path) { path.with_extension(format!("exported.{extension}")) } else { path };
            std::path::absolute(path).unwrap_or_default()
        });
        self.files.asking = Some((purpose, Prompt::new(question, &suggestion)));
    }

    /// Whether `path` is a show or log that is open. An export may lose some of it, and so must not replace it.
    fn is_playing(&self, path: &Path) -> bool {
        let mut files = self.scene.document().files.iter().filter_map(|file| file.canonicalize().ok());
        path.canonicalize().is_ok_and(|path| files.any(|file| file == path))
    }

    pub fn open(&mut self, paths: &[PathBuf]) {
        self.messages.clear();
        self.view.rig.await_subject(View::Opening);
        self.scene.open(paths);
    }

    /// Starts again from the default scene, in a step that can be undone.
    pub fn reset(&mut self) {
        self.messages.clear();
        self.view.rig.await_subject(View::Opening);
        self.scene.reset();
    }

    /// Saves to the scene's own file, or asks for one.
    pub fn save(&mut self) {
        match self.scene.file().map(Path::to_owned) {
            Some(path) => self.save_to(&path),
            None => self.ask_for(Purpose::Save),
        }
    }

    fn save_to(&mut self, path: &Path) {
        if self.messages.or_tell(self.scene.save(path, self.view.rig.orbit())).is_some() {
            self.messages.tell(Tone::News, exports::saved(path));
        }
    }

    /// Opens dropped files, and shows the question that is being asked.
    pub fn handle_files(&mut self, context: &egui::Context) {
        let dropped: Vec<_> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        let Some((purpose, prompt)) = &mut self.files.asking else {
            if !dropped.is_empty() {
                self.open(&dropped);
            }
            return;
        };
        let purpose = *purpose;
        let dropped = Some(dropped).filter(|paths| !paths.is_empty() && purpose.question().writes.is_empty());
        let options = |ui: &mut egui::Ui| {
            if let Purpose::Export(export) = purpose {
                self.exports.options(ui, export);
            }
        };
        let Some(answer) = prompt.show(context, options).or(dropped.map(Answer::Paths)) else { return };
        self.files.asking = None;
        match answer {
            Answer::Paths(paths) if purpose == Purpose::Open => self.open(&paths),
            Answer::Paths(paths) => paths.into_iter().for_each(|path| self.use_path(context, purpose, path)),
            Answer::Cancelled => {}
        }
    }

    fn use_path(&mut self, context: &egui::Context, purpose: Purpose, path: PathBuf) {
        if matches!(purpose, Purpose::Export(_)) && self.is_playing(&path) {
            return self.messages.tell(Tone::Error, format!("{} is open: export under another name", path.display()));
        }
        let Self { scene, messages, .. } = self;
        match purpose {
            Purpose::Open => self.open(&[path]),
            Purpose::Save => self.save_to(&path),
            Purpose::Model => {
                scene.edit(|document| document.model = ModelChoice { file: Some(path), ..Default::default() })
            }
            Purpose::Logo => _ = self.add_step(Step::new(Shape::Image(path))),
            Purpose::Font(None) => self.files.font = Some(path),
            Purpose::Font(Some(index)) => {
                scene.edit(|document| {
                    document.steps.get_mut(index).into_iter().for_each(|step| step.font = Some(path.clone()))
                });
            }
            Purpose::Imagery | Purpose::Terrain => {
                let Some(tiles) = messages.or_tell(path.to_string_lossy().parse()) else { return };
                scene.edit(|document| match purpose {
                    Purpose::Imagery => (document.imagery, document.credit) = (Some(tiles), None),
                    _ => document.terrain = Some(tiles),
                });
            }
            Purpose::Buildings => scene.edit(|document| document.buildings = Some(path)),
            Purpose::Fence => scene.edit(|document| document.fences.push(path)),
            Purpose::KeepOut => scene.edit(|document| document.keep_out.push(path)),
            Purpose::Export(export) => self.exports.start(context, export, path, scene, &self.view),
        }
    }
}
