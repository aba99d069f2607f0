//! Draws an SVG with its text and embedded bitmaps. A part that cannot be drawn is an error, not a gap in the logo.

use std::error::Error;
use std::sync::{Arc, Mutex, OnceLock};

use fontique::FontWeight;
use image::RgbaImage;
use resvg::tiny_skia;
use resvg::usvg::{self, Font, FontFamily, FontKey, ImageHrefResolver, ImageKind};

use super::bitmap::{self, WORKING_SIDE_PX};
use super::text::{bundled_font, installed_font_named, is_visible, system_font};
use crate::formation::FormationError;
use crate::job::lock;

pub(super) fn render(bytes: &[u8]) -> Result<RgbaImage, Box<dyn Error>> {
    let holds = |tag: &str| memchr::memmem::find(bytes, tag.as_bytes()).is_some();
    if !holds("svg") {
        return Err("not a PNG, JPEG, WebP or SVG picture".into());
    }
    // A switch holds something to draw in their place.
    if (holds("<flowRoot") || holds("<foreignObject")) && !holds("<switch") {
        return Err("its flowed or HTML text cannot be drawn; convert that to paths".into());
    }
    let parts = Parts::default();
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|kind, data, options, resolvers| match kind {
            "image/svg+xml" => {
                let tree = ImageHrefResolver::default_data_resolver()(kind, data, options, resolvers);
                parts.or_note(tree.ok_or("an SVG in it cannot be read".into()))
            }
            _ => parts.or_note(embedded(data)),
        }),
        resolve_string: Box::new(|_, _, _| parts.or_note(Err("it links to a picture; embed that in the SVG".into()))),
    };
    let tree = usvg::Tree::from_data(bytes, &usvg::Options::default(), &usvg::Resolvers { image_href, font: &parts })?;
    if let Some(problem) = parts.problem.get() {
        return Err(problem.as_str().into());
    }
    // Text may be wider in another font than the page that was cropped to it.
    let mut page = tree.size().to_non_zero_rect(0.0, 0.0).to_rect();
    for text in texts_in(tree.root()) {
        let mut glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
        if glyphs.any(|glyph| glyph.id.0 == 0 && glyph.text.chars().any(is_visible)) {
            return Err("some of its text cannot be set in the fonts at hand; convert that to paths".into());
        }
        let bounds = text.abs_stroke_bounding_box();
        page = page.intersect(&bounds).and_then(|_| page.join(&bounds)).unwrap_or(page);
    }
    let zoom = WORKING_SIDE_PX as f32 / page.width().max(page.height());
    let [width, height] = [page.width(), page.height()].map(|side| (side * zoom).round().max(1.0) as u32);
    let mut pixmap = tiny_skia::Pixmap::new(width, height).ok_or("the picture is blank")?;
    let transform = tiny_skia::Transform::from_scale(zoom, zoom).pre_translate(-page.x(), -page.y());
    resvg::render(&tree, transform, &mut pixmap.as_mut());
    Ok(RgbaImage::from_raw(width, height, pixmap.take_demultiplied()).ok_or("the picture is blank")?)
}

fn texts_in(group: &usvg::Group) -> Vec<&usvg::Text> {
    let nodes = group.children().iter();
    nodes
        .flat_map(|node| match node {
            usvg::Node::Group(inner) => texts_in(inner),
            usvg::Node::Text(text) => vec![&**text],
            _ => Vec::new(),
        })
        .collect()
}

/// It is decoded here first, because the renderer has no limit on size, and skips what is broken.
fn embedded(data: Arc<Vec<u8>>) -> Result<ImageKind, String> {
    bitmap::decode(&data).map_err(|error| format!("a picture in it cannot be read: {error}"))?;
    Ok(match image::guess_format(&data) {
        Ok(image::ImageFormat::Jpeg) => ImageKind::JPEG(data),
        Ok(image::ImageFormat::WebP) => ImageKind::WEBP(data),
        _ => ImageKind::PNG(data),
    })
}

/// The fonts that an SVG has asked for, and the first thing that it could not be given.
#[derive(Default)]
struct Parts {
    fonts: Mutex<Vec<parley::FontData>>,
    problem: OnceLock<String>,
}

impl Parts {
    fn or_note<T>(&self, found: Result<T, String>) -> Option<T> {
        found.map_err(|problem| self.problem.set(problem)).ok()
    }

    fn key_of(&self, font: parley::FontData) -> FontKey {
        let mut fonts = lock(&self.fonts);
        let is_same = |known: &parley::FontData| known.index == font.index && known.data.data() == font.data.data();
        let index = fonts.iter().position(is_same).unwrap_or(fonts.len());
        if index == fonts.len() {
            fonts.push(font);
        }
        FontKey(index as u64)
    }
}

impl usvg::FontResolver for Parts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let installed = font.families().iter().find_map(|family| match family {
            FontFamily::Named(name) => installed_font_named(name, FontWeight::new(font.weight().into())),
            _ => None,
        });
        Some(self.key_of(installed.unwrap_or_else(bundled_font)))
    }

    fn select_fallback(&self, character: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        let found = system_font(character, FontWeight::new(font.weight().into())).map(|(_, font)| self.key_of(font));
        match found.filter(|key| !used.contains(key)) {
            None if is_visible(character) => self.or_note(Err(FormationError::NoFont { character }.to_string())),
            found => found,
        }
    }

    fn load(&self, key: FontKey) -> Option<usvg::FontData> {
        lock(&self.fonts).get(key.0 as usize).map(|font| usvg::FontData::new(font.data.clone(), font.index))
    }
}
