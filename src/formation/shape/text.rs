//! Chooses fonts for text, and shapes it.

use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};

use fontique::{
    Blob, Collection, CollectionOptions, FamilyId, FamilyInfo, FontInfoOverride, GenericFamily, SourceCache,
};
use glam::Vec2;
use parley::{
    Alignment, FontContext, FontData, FontFamily, FontFamilyName, FontWeight, Layout, LayoutContext, LineHeight,
    PositionedLayoutItem, StyleProperty,
};

use super::glyphs::{self, FontFace, GlyphRun, has_outline};
use super::picture::Picture;
use super::read_file;
use crate::formation::FormationError;
use crate::job::lock;

/// The most characters that one formation may have.
pub const MAX_TEXT_CHARS: usize = 1_000;

const INTER_BOLD: &[u8] = include_bytes!("../../../assets/Inter-Bold.otf");
const EM: f32 = 100.0;

static SYSTEM: LazyLock<Mutex<Collection>> = LazyLock::new(Mutex::default);

/// The installed fonts that a text box needs to show `text`, beyond Latin, Greek and Cyrillic.
/// Characters that no font has are passed over. The first call that needs a font lists the system's, which is slow.
pub fn system_fonts_for(text: &str) -> Vec<FontFace> {
    let mut faces = Vec::new();
    for character in text.chars().filter(|&character| character >= '\u{530}' && is_visible(character)) {
        if !faces.iter().any(|face: &FontFace| has_outline(&face.bytes, face.index, character))
            && let Some((name, font)) = system_font(character, FontWeight::NORMAL)
        {
            faces.push(FontFace { name, bytes: font.data.as_ref().to_vec(), index: font.index });
        }
    }
    faces
}

/// Draws text with centred lines, on about so many pixels.
pub(super) fn picture(text: &str, font: Option<&Path>, pixels: f32) -> Result<Picture, FormationError> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\t', " ").replace('\u{feff}', "");
    let lines = text.trim().lines().map(|line| line.trim().replace(char::is_control, ""));
    let text = lines.collect::<Vec<_>>().join("\n");
    let runs = shape(&text, &fonts_for(&text, font)?);
    glyphs::coverage(&runs, pixels).and_then(|mask| Picture::new(&mask, None)).ok_or(FormationError::BlankText)
}

/// The chosen font, the bundled one, and an installed one for each character that those before it lack.
fn fonts_for(text: &str, chosen: Option<&Path>) -> Result<Vec<FontData>, FormationError> {
    let mut fonts = vec![bundled_font()];
    if let Some(path) = chosen {
        let bytes = read_file(path)?;
        if !glyphs::is_font(&bytes) {
            return Err(FormationError::in_file(path, "not a TrueType or OpenType font with outlines"));
        }
        fonts.insert(0, FontData::new(Blob::from(bytes), 0));
    }
    for character in text.chars().filter(|&character| is_visible(character)) {
        if !fonts.iter().any(|font| has_outline(font.data.as_ref(), font.index, character)) {
            fonts.push(system_font(character, FontWeight::BOLD).ok_or(FormationError::NoFont { character })?.1);
        }
    }
    Ok(fonts)
}

/// False for spaces, and for the joiners, direction marks, selectors and tags that only steer shaping.
pub(super) fn is_visible(character: char) -> bool {
    let steers = matches!(character as u32,
        0xAD | 0x34F | 0x61C | 0x180B..=0x180F | 0x200B..=0x200F | 0x202A..=0x202E | 0x2060..=0x206F
        | 0xFE00..=0xFE0F | 0xE0000..=0xE0FFF);
    !(steers || character.is_whitespace() || character.is_control())
}

/// An installed font with an outline for a character: the system's favourites first, then sans serifs.
pub(super) fn system_font(character: char, weight: FontWeight) -> Option<(String, FontData)> {
    let mut system = lock(&SYSTEM);
    let mut names: Vec<_> = system.family_names().map(str::to_owned).collect();
    names.sort_by_cached_key(|name| (!name.contains("Sans"), name.len(), name.clone()));
    let mut families: Vec<FamilyId> = system.generic_families(GenericFamily::SansSerif).collect();
    families.extend(names.iter().filter_map(|name| system.family_id(name)));
    families.into_iter().find_map(|id| {
        let family = system.family(id)?;
        let font = face_of(&family, weight)?;
        has_outline(font.data.as_ref(), font.index, character).then(|| (family.name().to_owned(), font))
    })
}

pub(super) fn bundled_font() -> FontData {
    FontData::new(Blob::new(Arc::new(INTER_BOLD)), 0)
}

pub(super) fn installed_font_named(name: &str, weight: FontWeight) -> Option<FontData> {
    face_of(&lock(&SYSTEM).family_by_name(name)?, weight)
}

fn face_of(family: &FamilyInfo, weight: FontWeight) -> Option<FontData> {
    let face = family.match_font(Default::default(), Default::default(), weight, false)?;
    Some(FontData::new(face.load(None)?, face.index()))
}

/// Shapes text with only these fonts, in order of preference.
fn shape(text: &str, fonts: &[FontData]) -> Vec<GlyphRun> {
    let mut collection = Collection::new(CollectionOptions { shared: false, system_fonts: false });
    let names: Vec<_> = (0..fonts.len()).map(|place| format!("font {place}")).collect();
    for (font, name) in fonts.iter().zip(&names) {
        let named = FontInfoOverride { family_name: Some(name), ..Default::default() };
        collection.register_fonts(font.data.clone(), Some(named));
    }
    let mut context = FontContext { collection, source_cache: SourceCache::default() };
    let mut layouts = LayoutContext::<()>::new();
    let mut builder = layouts.ranged_builder(&mut context, text, 1.0, false);
    let families: Vec<_> = names.iter().map(|name| FontFamilyName::named(name)).collect();
    builder.push_default(StyleProperty::FontFamily(FontFamily::List(families.into())));
    builder.push_default(StyleProperty::FontSize(EM));
    builder.push_default(StyleProperty::FontWeight(FontWeight::BOLD));
    builder.push_default(StyleProperty::LineHeight(LineHeight::FontSizeRelative(1.2)));
    builder.push_default(StyleProperty::WordSpacing(0.1 * EM));
    // Lights glare, so letters need more air than in print; but scripts that join up must not be parted.
    let mut start = 0;
    for word in text.split_inclusive(char::is_whitespace) {
        if !word.contains(
            |character| matches!(character, '\u{590}'..'\u{1e00}' | '\u{fb1d}'..'\u{fe00}' | '\u{fe70}'..'\u{ff00}'),
        ) {
            builder.push(StyleProperty::LetterSpacing(0.07 * EM), start..start + word.len());
        }
        start += word.len();
    }
    let mut layout: Layout<()> = builder.build(text);
    layout.set_alignment(Alignment::Center, Default::default());
    layout.break_all_lines(None);

    let mut runs = Vec::new();
    for item in layout.lines().flat_map(|line| line.items()) {
        if let PositionedLayoutItem::GlyphRun(run) = item {
            let drawn = run.positioned_glyphs().filter(|glyph| glyph.id != 0);
            let glyphs = drawn.map(|glyph| (glyph.id, Vec2::new(glyph.x, glyph.y) / EM)).collect();
            runs.push(GlyphRun { font: run.run().font().clone(), glyphs });
        }
    }
    runs
}
