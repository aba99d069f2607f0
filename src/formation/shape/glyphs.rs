//! Glyph coverage: the only use of rusttype.

use glam::Vec2;
use image::GrayImage;
use parley::FontData;
use rusttype::{Font, Glyph, GlyphId, IntoGlyphId, PositionedGlyph, Scale, point};

/// The most pixels along a side of the picture.
const MAX_SIDE_PX: f32 = 60_000.0;

/// Glyphs of one font, each with the place of its origin in ems, y down.
pub(super) struct GlyphRun {
    pub font: FontData,
    pub glyphs: Vec<(u32, Vec2)>,
}

/// Whether a file is a font of outlines.
pub(super) fn is_font(bytes: &[u8]) -> bool {
    Font::try_from_bytes(bytes)
        .is_some_and(|font| (0..font.glyph_count()).any(|id| is_drawn(font.glyph(GlyphId(id as u16)))))
}

fn is_drawn(glyph: Glyph<'_>) -> bool {
    glyph.id().0 != 0 && glyph.scaled(Scale::uniform(1.0)).exact_bounding_box().is_some()
}

/// Whether a font has a glyph for a character that can be drawn, which a colour emoji's bitmap cannot.
pub(super) fn has_outline(bytes: &[u8], index: u32, character: char) -> bool {
    let font = Font::try_from_bytes_and_index(bytes, index);
    // A broken font may map a character to an id that it lacks.
    font.is_some_and(|font| {
        usize::from(character.into_glyph_id(&font).0) < font.glyph_count() && is_drawn(font.glyph(character))
    })
}

/// Draws glyphs on about so many pixels, cropped to their ink. `None` if they have none.
pub(super) fn coverage(runs: &[GlyphRun], pixels: f32) -> Option<GrayImage> {
    const TRIAL_EM_PX: f32 = 100.0;
    let (_, size) = pixel_box(&positioned(runs, TRIAL_EM_PX))?;
    // Long texts get more pixels, so that their strokes stay several wide.
    let zoom = (pixels / size.element_product()).sqrt().max(0.8);
    let zoom = zoom.min(MAX_SIDE_PX / size.max_element()).min((1.6e7 / size.element_product()).sqrt());
    let glyphs = positioned(runs, TRIAL_EM_PX * zoom);
    let (corner, size) = pixel_box(&glyphs)?;
    let mut image = GrayImage::new(size.x as u32, size.y as u32);
    draw(glyphs, corner, &mut image);
    Some(image)
}

/// One face of a font file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FontFace {
    /// The family's name.
    pub name: String,
    /// The whole file.
    pub bytes: Vec<u8>,
    /// Which face it is, if the file is a collection.
    pub index: u32,
}

impl FontFace {
    /// One line in the font of a file, with a margin, made smaller where it would be too wide.
    pub(crate) fn draw_line(bytes: &[u8], text: &str, height_px: f32, max_width_px: u32) -> Option<GrayImage> {
        let font = Font::try_from_bytes(bytes)?;
        let lay_out = |height_px: f32| font.layout(text, Scale::uniform(height_px), point(0.4 * height_px, height_px));
        let last = lay_out(1.0).last()?;
        let width_in_heights = last.position().x + last.unpositioned().h_metrics().advance_width + 0.4;
        let height_px = height_px.min(max_width_px as f32 / width_in_heights);
        let width_px = ((width_in_heights * height_px) as u32).min(max_width_px);
        let mut strip = GrayImage::new(width_px, (1.4 * height_px) as u32);
        draw(lay_out(height_px), Vec2::ZERO, &mut strip);
        Some(strip)
    }
}

/// Adds the glyphs' ink to an image whose top left is at `corner`.
fn draw<'a>(glyphs: impl IntoIterator<Item = PositionedGlyph<'a>>, corner: Vec2, image: &mut GrayImage) {
    for glyph in glyphs {
        let Some(bounds) = glyph.pixel_bounding_box() else { continue };
        let (left, top) = (bounds.min.x - corner.x as i32, bounds.min.y - corner.y as i32);
        glyph.draw(|x, y, coverage| {
            if let Some(pixel) = image.get_pixel_mut_checked(x.wrapping_add_signed(left), y.wrapping_add_signed(top)) {
                pixel[0] = pixel[0].saturating_add((coverage * 255.0).round() as u8);
            }
        });
    }
}

fn positioned(runs: &[GlyphRun], em_px: f32) -> Vec<PositionedGlyph<'_>> {
    let mut glyphs = Vec::new();
    for run in runs {
        let Some(font) = Font::try_from_bytes_and_index(run.font.data.as_ref(), run.font.index) else { continue };
        // rusttype's scale is the height from descender to ascender, not the em.
        let scale = Scale::uniform(em_px / f32::from(font.units_per_em()) / font.scale_for_pixel_height(1.0));
        // It panics on an id that the font lacks.
        for &(id, origin) in run.glyphs.iter().filter(|glyph| (glyph.0 as usize) < font.glyph_count() && scale.y > 0.0)
        {
            // On whole pixels, equal letters get equal dots.
            let origin = (origin * em_px).round();
            glyphs.push(font.glyph(GlyphId(id as u16)).scaled(scale).positioned(point(origin.x, origin.y)));
        }
    }
    glyphs
}

/// The top left corner and the size of the glyphs' ink.
fn pixel_box(glyphs: &[PositionedGlyph<'_>]) -> Option<(Vec2, Vec2)> {
    let boxes = glyphs.iter().filter_map(PositionedGlyph::pixel_bounding_box);
    let corners = boxes.flat_map(|bounds| [bounds.min, bounds.max]).map(|at| Vec2::new(at.x as f32, at.y as f32));
    let min = corners.clone().reduce(Vec2::min)?;
    Some((min, corners.reduce(Vec2::max)? - min)).filter(|(_, size)| size.min_element() > 0.0)
}
