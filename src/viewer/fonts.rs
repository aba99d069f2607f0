//! Inter for the panel, and the system's fonts for whatever it lacks.

use std::collections::HashSet;
use std::sync::{Arc, mpsc};

use egui::epaint::text::{FallbackRequest, FontInsert, FontPriority, InsertFontFamily};
use egui::{FontData, FontDefinitions, FontFamily, FontId};

use super::task::Task;
use crate::formation::{FontFace, system_fonts_for};

const REGULAR: &[u8] = include_bytes!("../../assets/Inter-Regular.otf");
const BOLD: &[u8] = include_bytes!("../../assets/Inter-Bold.otf");

pub(super) fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

fn families() -> [FontFamily; 3] {
    [FontFamily::Proportional, FontFamily::Monospace, bold(0.0).family]
}

/// The fonts of a context, which grow as text in other scripts is shown.
pub(super) struct Fonts {
    missing: mpsc::Receiver<String>,
    search: Option<Task<Vec<FontFace>>>,
    searched: HashSet<String>,
}

impl Fonts {
    pub fn install(context: &egui::Context) -> Self {
        let mut fonts = FontDefinitions::empty();
        for (family, (name, bytes)) in
            families().into_iter().zip([("Inter", REGULAR), ("Inter", REGULAR), ("Bold", BOLD)])
        {
            fonts.font_data.insert(name.into(), Arc::new(FontData::from_static(bytes)));
            fonts.families.insert(family, vec![name.into()]);
        }
        context.set_fonts(fonts);
        // Searching the system takes long, so egui is told that there is no font, and gets one later.
        let (report, missing) = mpsc::channel();
        context.add_font_provider(Arc::new(move |request: &FallbackRequest<'_>| {
            _ = report.send(request.cluster.to_owned());
            None
        }));
        Self { missing, search: None, searched: HashSet::new() }
    }

    /// Adds the fonts that were found, and looks for those that this frame lacked.
    pub fn update(&mut self, context: &egui::Context) {
        for face in Task::take(&mut self.search).into_iter().flatten() {
            let families = families().map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
            let data = FontData::from_blob(Arc::new(face.bytes), face.index);
            context.add_font(FontInsert::new(&face.name, data, families.into()));
            context.request_repaint();
        }
        if self.search.is_none() {
            let text: String =
                self.missing.try_iter().filter(|cluster| self.searched.insert(cluster.clone())).collect();
            self.search = (!text.is_empty()).then(|| Task::start(context, move |_| system_fonts_for(&text)));
        }
    }
}
