//! Inter for the panel, and the system's fonts for whatever it lacks.

use std::collections::HashSet;
use std::sync::{Arc, mpsc};

use egui::epaint::text::{FallbackRequest, FontInsert, FontPriority, InsertFontFamily};
use egui::text::LayoutJob;
use egui::{Color32, FontData, FontDefinitions, FontFamily, FontId, TextFormat};

use crate::formation::{FontFace, system_fonts_for};
use crate::job::Task;

const REGULAR: &[u8] = include_bytes!("../../assets/Inter-Regular.otf");
const BOLD: &[u8] = include_bytes!("../../assets/Inter-Bold.otf");

pub(super) fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

/// The family in which the fonts of right-to-left scripts come before Inter.
fn right_to_left() -> FontFamily {
    FontFamily::Name("right to left".into())
}

fn is_right_to_left(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// Text in which Arabic and Hebrew words stand in their right order. egui puts each run of one font to the right of
/// the last, so the spaces between such words must come from their font too.
pub(super) fn in_reading_order(text: &str, size: f32) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut rest = text;
    loop {
        let (plain, after) = rest.split_at(rest.find(is_right_to_left).unwrap_or(rest.len()));
        let end = after.find(|character| character != ' ' && !is_right_to_left(character)).unwrap_or(after.len());
        let phrase = after[..end].trim_end();
        for (part, family) in [(plain, FontFamily::Proportional), (phrase, right_to_left())] {
            job.append(part, 0.0, TextFormat::simple(FontId::new(size, family), Color32::PLACEHOLDER));
        }
        rest = &after[phrase.len()..];
        if rest.is_empty() {
            return job;
        }
    }
}

/// The fonts of a context, which grow as text in other scripts is shown.
pub(super) struct Fonts {
    missing: mpsc::Receiver<String>,
    searched: HashSet<String>,
    /// Finds the fonts for other scripts, and for those that run right to left.
    search: Task<[Vec<FontFace>; 2]>,
}

impl Fonts {
    pub fn install(context: &egui::Context) -> Self {
        let mut fonts = FontDefinitions::empty();
        for (name, bytes) in [("Inter", REGULAR), ("Inter Bold", BOLD)] {
            fonts.font_data.insert(name.into(), Arc::new(FontData::from_static(bytes)));
        }
        for family in [FontFamily::Proportional, FontFamily::Monospace, right_to_left()] {
            fonts.families.insert(family, vec!["Inter".into()]);
        }
        fonts.families.insert(bold(0.0).family, vec!["Inter Bold".into()]);
        context.set_fonts(fonts);
        // Searching the system takes long, so egui is told that there is no font, and gets one later.
        let (report, missing) = mpsc::channel();
        context.add_font_provider(Arc::new(move |request: &FallbackRequest<'_>| {
            _ = report.send(request.cluster.to_owned());
            None
        }));
        Self { missing, searched: HashSet::new(), search: Task::new(&super::waker(context)) }
    }

    /// Adds the fonts that were found, and looks for those that this frame lacked.
    pub fn update(&mut self, context: &egui::Context) {
        let found = self.search.take().and_then(Result::ok).unwrap_or_default();
        for (faces, priority) in found.into_iter().zip([FontPriority::Lowest, FontPriority::Highest]) {
            for face in faces {
                let families =
                    [FontFamily::Proportional, bold(0.0).family].map(|family| (family, FontPriority::Lowest));
                let families = families.into_iter().chain([(right_to_left(), priority)]);
                let families = families.map(|(family, priority)| InsertFontFamily { family, priority }).collect();
                let data = FontData::from_blob(Arc::new(face.bytes), face.index);
                context.add_font(FontInsert::new(&face.name, data, families));
                context.request_repaint();
            }
        }
        if self.search.progress().is_none() {
            let clusters = self.missing.try_iter().filter(|cluster| self.searched.insert(cluster.clone()));
            let texts: (String, String) = clusters.partition(|cluster| !cluster.starts_with(is_right_to_left));
            if texts != Default::default() {
                self.search.start(move |_| [texts.0, texts.1].map(|text| system_fonts_for(&text)));
            }
        }
    }
}
