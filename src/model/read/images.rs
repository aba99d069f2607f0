//! Decoding a model's pictures.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::Cursor;

use image::ImageReader;
use rayon::prelude::*;

use super::{Result, Source, broken, item, limits};
use crate::job::{Warning, WarningKind};
use crate::model::Mipmaps;

/// A picture with more pixels than this is left out.
const MAX_PICTURE_PIXELS: usize = 8192 * 8192;
/// The pictures are reduced until their first levels together have no more pixels than this.
const MAX_KEPT_PIXELS: usize = 8 * 4096 * 4096;

/// An image of the file, as colour or as data.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub image: usize,
    pub srgb: bool,
}

struct Encoded<'a> {
    wanted: Use,
    bytes: Cow<'a, [u8]>,
    size: [u32; 2],
}

/// The pictures that can be decoded, in order; each of the others gets a warning.
pub fn decode(source: &Source, wanted: BTreeSet<Use>, warnings: &mut Vec<Warning>) -> Result<Vec<(Use, Mipmaps)>> {
    let mut left_out = |fault| warnings.push(WarningKind::Skipped.of(format!("a texture is left out: {fault}")));
    let pictures: Vec<_> =
        wanted.into_iter().filter_map(|wanted| Encoded::open(source, wanted).map_err(&mut left_out).ok()).collect();
    let total = |side_px| pictures.iter().fold(0, |sum: usize, picture| sum.saturating_add(picture.pixels(side_px)));
    limits::TEXTURE_PIXELS.check(total(u32::MAX))?;
    let mut side_px = Mipmaps::MAX_SIDE_PX;
    while total(side_px) > MAX_KEPT_PIXELS {
        side_px /= 2;
    }

    // Only so many at once, as a picture is whole in memory before it is reduced.
    let largest = pictures.iter().map(|picture| picture.pixels(u32::MAX)).max().unwrap_or(1);
    let mut decoded = Vec::new();
    for batch in pictures.chunks(MAX_PICTURE_PIXELS / largest.max(1)) {
        let results: Vec<_> = batch.par_iter().map(|picture| picture.decode(side_px)).collect();
        decoded.extend(results.into_iter().filter_map(|result| result.map_err(&mut left_out).ok()));
    }
    Ok(decoded)
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    let format = image::guess_format(bytes).map_err(|_| broken("it is not PNG, JPEG or WebP"))?;
    Ok(ImageReader::with_format(Cursor::new(bytes), format))
}

/// Some decoders' messages run over several lines.
fn undecodable(error: image::ImageError) -> super::ModelFault {
    broken(error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
}

impl<'a> Encoded<'a> {
    fn open(source: &'a Source, wanted: Use) -> Result<Self> {
        let json =
            source.document.images.get(wanted.image).ok_or_else(|| broken("it has no PNG, JPEG or WebP image"))?;
        let open = || {
            let bytes: Cow<[u8]> = match (&json.uri, json.buffer_view) {
                (_, Some(view)) => {
                    let bytes = item(&source.views, view.value(), "buffer view")?;
                    // Any number of images can name the same view.
                    source.budget.spend(bytes.len())?;
                    bytes.as_ref().into()
                }
                (Some(uri), None) => source.files.read(uri)?.into(),
                (None, None) => return Err(broken("it has no data")),
            };
            let (width, height) = reader(&bytes)?.into_dimensions().map_err(undecodable)?;
            if u64::from(width) * u64::from(height) > MAX_PICTURE_PIXELS as u64 {
                return Err(broken(format!("{width} x {height} is past the limit of {MAX_PICTURE_PIXELS} pixels")));
            }
            Ok(Self { wanted, bytes, size: [width, height] })
        };
        open().map_err(|fault| fault.within(format_args!("image {}", wanted.image)))
    }

    /// How many pixels are left once it is halved to fit a side.
    fn pixels(&self, side_px: u32) -> usize {
        let mut size = self.size;
        while size[0].max(size[1]) > side_px {
            size = size.map(|side| (side / 2).max(1));
        }
        size[0] as usize * size[1] as usize
    }

    fn decode(&self, side_px: u32) -> Result<(Use, Mipmaps)> {
        let picture = reader(&self.bytes)?.decode();
        let picture =
            picture.map_err(|error| undecodable(error).within(format_args!("image {}", self.wanted.image)))?;
        Ok((self.wanted, Mipmaps::within(picture.into_rgba8(), self.wanted.srgb, side_px)))
    }
}
