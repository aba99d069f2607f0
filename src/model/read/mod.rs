//! Reading glTF 2.0. Nothing in a file is trusted: every index, range and count is checked where it is used.

mod accessor;
mod buffers;
mod document;
mod images;
mod limits;
mod materials;
mod mesh;
mod meshopt_view;
mod rig;
mod scene;

use std::borrow::Cow;
use std::path::Path;

use super::{Model, ModelFault, rest_bounds};
use crate::job::Loaded;
use buffers::Files;
use document::Document;
use limits::Budget;

type Result<T> = std::result::Result<T, ModelFault>;

/// A parsed file with its binary data.
struct Source<'a> {
    document: &'a Document,
    views: Vec<Cow<'a, [u8]>>,
    files: Files<'a>,
    /// Counts bytes.
    budget: &'a Budget,
    rig_numbers: Budget,
}

pub(super) fn file(path: &Path) -> Result<Loaded<Model>> {
    bytes(&buffers::read_file(path, &Budget::of(limits::DATA_BYTES))?, path.parent())
}

/// `folder` is where the files that the model names are looked for.
pub(super) fn bytes(bytes: &[u8], folder: Option<&Path>) -> Result<Loaded<Model>> {
    let budget = &Budget::of(limits::DATA_BYTES);
    budget.spend(bytes.len())?;
    let (document, binary_chunk) = Document::parse(bytes)?;
    let mut warnings = document.check_extensions()?;
    let files = Files { folder, budget };
    let buffers = buffers::load(&document, binary_chunk.as_deref(), files)?;
    let views = buffers::views(&document, &buffers, budget)?;
    let source = Source { document: &document, views, files, budget, rig_numbers: Budget::of(limits::RIG_NUMBERS) };

    let rig = rig::read(&source, &mut warnings)?;
    let submeshes = scene::flatten(&source, &rig, &mut warnings)?;
    let (materials, images) = materials::read(&source, &submeshes, &mut warnings)?;
    let uris = document.buffers.iter().map(|buffer| &buffer.uri).chain(document.images.iter().map(|image| &image.uri));
    let side_files = uris.flatten().filter_map(|uri| files.side_file(uri)).collect();
    let bounds = rest_bounds(&submeshes, &rig)?;
    Ok(Loaded { value: Model { submeshes, rig, materials, images, bounds, side_files }, warnings })
}

fn broken(why: impl ToString) -> ModelFault {
    ModelFault::Broken(why.to_string())
}

fn ensure(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(broken(otherwise)) }
}

/// Follows one of the file's indices into its list of `what`.
fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| broken(format!("{what} {index} does not exist")))
}

/// Reads every item of a list of `what`; an error says which one is broken.
fn each<T, U>(list: &[T], what: &str, mut read: impl FnMut(&T) -> Result<U>) -> Result<Vec<U>> {
    let items = list.iter().enumerate();
    items.map(|(index, json)| read(json).map_err(|fault| fault.within(format_args!("{what} {index}")))).collect()
}

/// Reads an extension that the gltf crate leaves as JSON.
fn extension<T: serde::de::DeserializeOwned>(
    others: Option<&serde_json::Map<String, serde_json::Value>>,
    name: &str,
) -> Result<Option<T>> {
    let json = others.and_then(|others| others.get(name));
    json.map(|json| T::deserialize(json).map_err(|error| broken(error).within(name))).transpose()
}
