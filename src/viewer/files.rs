//! Opening, saving and exporting: what to ask for, and what to do with the answer.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::desk::Desk;
use super::exports::{self, Export};
use super::messages::Tone;
use super::prompt::{Answer, Doubt, Prompt, Question};
use super::{theme, widgets};
use crate::files::OutputKind;
use crate::formation::{Shape, Step};
use crate::scene::{Conflict, ModelChoice, Role, Scene, View};

const OUTSIDE_EDIT: Doubt = Doubt::Replaces(
    "Another program has changed this file since it was opened. Replace those changes, or save under another name.",
);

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

    /// What speaks against writing to `path`.
    fn doubt(self, scene: &Scene, path: &Path) -> Option<Doubt> {
        let checked = match self {
            Self::Save => scene.conflict(path).map_err(|error| error.to_string()),
            _ => self.check_export(scene, path).map(|()| None).map_err(|error| format!("{}: {error}", path.display())),
        };
        match checked {
            Err(why) => Some(Doubt::Refused(why)),
            Ok(Some(Conflict::OutsideEdit)) => Some(OUTSIDE_EDIT),
            Ok(Some(Conflict::OtherScene)) => {
                Some(Doubt::Replaces("This file holds another scene, which would be lost."))
            }
            Ok(None) => path.exists().then_some(Doubt::EXISTS),
        }
    }

    fn check_export(self, scene: &Scene, path: &Path) -> std::io::Result<()> {
        match self {
            Self::Export(Export::Report) => OutputKind::Report.check_name(path)?,
            Self::Export(Export::Screenshot) => OutputKind::Png.check_name(path)?,
            // Numbered pictures have other names, which the export looks at before it starts.
            Self::Export(Export::Video) if OutputKind::named(path) == Some(OutputKind::Png) => return Ok(()),
            _ => {}
        }
        scene.stage().inputs().check_output(path)
    }
}

#[derive(Default)]
pub(super) struct Files {
    asking: Option<(Purpose, Prompt)>,
    /// A font that was chosen for the text box, until it takes it.
    pub font: Option<PathBuf>,
    /// Files of areas that were opened, until the user says what each is for.
    without_role: VecDeque<PathBuf>,
}

impl Files {
    pub fn is_asking(&self) -> bool {
        self.asking.is_some() || !self.without_role.is_empty()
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
            let is_refused = path.exists() && matches!(purpose.doubt(&self.scene, &path), Some(Doubt::Refused(_)));
            let path = if is_refused { path.with_extension(format!("exported.{extension}")) } else { path };
            std::path::absolute(path).unwrap_or_default()
        });
        self.files.asking = Some((purpose, Prompt::new(question, &suggestion)));
    }

    pub fn open(&mut self, paths: &[PathBuf]) {
        self.messages.clear();
        self.view.rig.await_subject(View::Opening);
        let is_zones = |path: &PathBuf| Role::of(path, &self.scene.document().log).ok() == Some(Role::Zones);
        let (zones, others): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_zones);
        self.files.without_role.extend(zones);
        self.scene.open(&others);
    }

    /// Starts again from the default scene, in a step that can be undone.
    pub fn reset(&mut self) {
        self.messages.clear();
        self.view.rig.await_subject(View::Opening);
        self.scene.reset();
    }

    /// Saves to the scene's own file. It asks for one if there is none, or if saving there would lose something.
    pub fn save(&mut self) {
        match self.scene.file().map(Path::to_owned) {
            Some(path) => match Purpose::Save.doubt(&self.scene, &path).filter(|doubt| *doubt != Doubt::EXISTS) {
                Some(doubt) => {
                    self.files.asking = Some((Purpose::Save, Prompt::doubting(Purpose::Save.question(), &path, doubt)));
                }
                None => self.save_to(&path),
            },
            None => self.ask_for(Purpose::Save),
        }
    }

    fn save_to(&mut self, path: &Path) {
        if self.messages.or_tell(self.scene.save_over(path, self.view.rig.orbit())).is_some() {
            self.messages.tell(Tone::News, exports::saved(path));
        }
    }

    /// Opens dropped files, and shows the question that is being asked.
    pub fn handle_files(&mut self, context: &egui::Context) {
        self.ask_for_role(context);
        self.exports.ask_to_force(context);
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
        let vet = |path: &Path| purpose.doubt(&self.scene, path);
        let Some(answer) = prompt.show(context, options, vet).or(dropped.map(Answer::Paths)) else { return };
        self.files.asking = None;
        match answer {
            Answer::Paths(paths) if purpose == Purpose::Open => self.open(&paths),
            Answer::Paths(paths) => paths.into_iter().for_each(|path| self.use_path(context, purpose, path)),
            Answer::Cancelled => {}
        }
    }

    /// A name or tag could make a fence of a no-fly zone, so only the user may say.
    fn ask_for_role(&mut self, context: &egui::Context) {
        let Some(path) = self.files.without_role.front().cloned() else { return };
        let roles = [
            ("A fence, to stay inside", Purpose::Fence),
            ("Zones to keep out of", Purpose::KeepOut),
            ("Buildings", Purpose::Buildings),
        ];
        let modal = egui::Modal::new(egui::Id::unique("role")).frame(theme::dialog()).show(context, |ui| {
            ui.set_width(340.0);
            ui.heading("What are these areas?");
            widgets::note(ui, widgets::file_name(&path));
            ui.add_space(4.0);
            let clicked = roles.map(|(label, purpose)| {
                ui.add_sized([ui.available_width(), 28.0], egui::Button::new(label)).clicked().then_some(purpose)
            });
            ui.add_space(4.0);
            if ui.horizontal(|ui| widgets::on_the_right(ui, |ui| ui.button("Cancel"))).inner.clicked() {
                ui.close();
            }
            clicked.into_iter().flatten().next()
        });
        if modal.inner.is_some() || modal.should_close() {
            self.files.without_role.pop_front();
            modal.inner.into_iter().for_each(|purpose| self.use_path(context, purpose, path.clone()));
        }
    }

    fn use_path(&mut self, context: &egui::Context, purpose: Purpose, path: PathBuf) {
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
            Purpose::Buildings => scene.edit(|document| document.buildings.push(path)),
            Purpose::Fence => scene.edit(|document| document.fences.push(path)),
            Purpose::KeepOut => scene.edit(|document| document.keep_out.push(path)),
            Purpose::Export(export) => self.exports.start(context, export, path, scene, &self.view),
        }
    }
}
