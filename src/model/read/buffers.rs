//! Where a model's bytes come from.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use gltf::json;

use super::limits::{Budget, size};
use super::meshopt_view::{self, Compressed};
use super::{Document, ModelFault, Result, broken, each, ensure, extension, item};
use crate::files::{self, Found};

/// Resolves the URIs in a model.
#[derive(Clone, Copy)]
pub struct Files<'a> {
    pub folder: Option<&'a Path>,
    pub budget: &'a Budget,
}

impl Files<'_> {
    /// Only embedded data and relative paths, so a model can never make a network request.
    pub fn read(&self, uri: &str) -> Result<Vec<u8>> {
        if let Some(embedded) = uri.strip_prefix("data:") {
            let (_, text) = embedded.split_once(";base64,").ok_or_else(|| broken("embedded data is not base64"))?;
            self.budget.spend(text.len() / 4 * 3)?;
            return STANDARD_PAD_INDIFFERENT.decode(text).map_err(|error| broken(error).within("embedded data"));
        }
        let name = decoded(uri);
        let read = self.locate(&name).and_then(|path| read_file(&path, self.budget));
        read.map_err(|fault| fault.within(format_args!("{name:?}")))
    }

    /// The file that [`Files::read`] would open.
    pub fn side_file(&self, uri: &str) -> Option<PathBuf> {
        if uri.starts_with("data:") { None } else { self.locate(&decoded(uri)).ok() }
    }

    fn locate(&self, name: &str) -> Result<PathBuf> {
        let rooted = matches!(Path::new(name).components().next(), Some(Component::RootDir));
        let has_scheme = name.split('/').next().is_some_and(|first| first.contains(':'));
        ensure(!rooted && !has_scheme, "only local files, named relative to the model, are read")?;
        Ok(self.folder.ok_or_else(|| broken("a model in memory cannot name other files"))?.join(name))
    }
}

fn decoded(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")
}

pub fn read_file(path: &Path, budget: &Budget) -> Result<Vec<u8>> {
    let Found::File { bytes, .. } = files::find(path).map_err(ModelFault::Unreadable)? else {
        return Err(broken("not a regular file"));
    };
    budget.spend(size(bytes.into()))?;
    files::open(path).and_then(|file| files::read_up_to(file, bytes)).map_err(ModelFault::Unreadable)
}

pub fn load<'a>(document: &Document, binary_chunk: Option<&'a [u8]>, files: Files) -> Result<Vec<Cow<'a, [u8]>>> {
    let load = |(index, buffer): (usize, &json::Buffer)| {
        let others = buffer.extensions.as_ref().map(|extensions| &extensions.others);
        let is_fallback = |name| others.and_then(|others| others.get(name)).is_some_and(|e| e["fallback"] == true);
        Ok(match &buffer.uri {
            _ if meshopt_view::NAMES.into_iter().any(is_fallback) => Cow::default(),
            Some(uri) => files.read(uri).map_err(|fault| fault.within(format_args!("buffer {index}")))?.into(),
            None if index == 0 => binary_chunk.unwrap_or_default().into(),
            None => Cow::default(),
        })
    };
    document.buffers.iter().enumerate().map(load).collect()
}

/// The bytes of every buffer view, decompressed.
pub fn views<'a>(document: &Document, buffers: &'a [Cow<[u8]>], budget: &Budget) -> Result<Vec<Cow<'a, [u8]>>> {
    let range = |buffer: usize, offset: usize, length: usize| {
        let bytes = item(buffers, buffer, "buffer")?.get(offset..offset.saturating_add(length));
        bytes.ok_or_else(|| broken(format!("it runs past the end of buffer {buffer}")))
    };
    let view = |view: &json::buffer::View| {
        for name in meshopt_view::NAMES {
            if let Some(packed) = extension::<Compressed>(view.extensions.as_ref().map(|e| &e.others), name)? {
                let bytes = range(packed.buffer, packed.byte_offset, packed.byte_length)?;
                return packed.decode(bytes, budget).map(Cow::Owned);
            }
        }
        range(view.buffer.value(), view.byte_offset.map_or(0, size), size(view.byte_length)).map(Cow::Borrowed)
    };
    each(&document.buffer_views, "buffer view", view)
}
