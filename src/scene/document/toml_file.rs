//! The text of scene files, and the paths in it.

use std::io::Read;
use std::path::{Component, Path, PathBuf, Prefix};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use toml::de::DeTable;

use crate::files::{self, real_path};
use crate::formats::FormatError;
use crate::scene::error::{SceneError, absolute};

/// The version of the scene files that are written, and the newest that is read.
pub const FORMAT_VERSION: u32 = 2;
/// The largest scene file.
pub const MAX_SCENE_BYTES: u64 = 4 << 20;

pub(in crate::scene) fn read_text(path: &Path) -> Result<String, FormatError> {
    let mut text = String::new();
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoder.strip_bom(true).build(files::open(path)?).take(MAX_SCENE_BYTES + 1).read_to_string(&mut text)?;
    if text.len() as u64 > MAX_SCENE_BYTES {
        return Err(FormatError::too_large("bytes in a scene file", MAX_SCENE_BYTES));
    }
    Ok(text)
}

/// Reads any known version. `upgrade` takes out of version 1 what the present one has no place for.
pub(super) fn parse<T: DeserializeOwned, Old>(
    text: &str,
    upgrade: impl FnOnce(&mut DeTable) -> Result<Old, toml::de::Error>,
) -> Result<(T, Option<Old>), FormatError> {
    let line_of = |byte: usize| text.bytes().take(byte).filter(|&byte| byte == b'\n').count() as u64 + 1;
    // The error's own display would quote the line, and a key with it.
    let located = |error: toml::de::Error| {
        let problem = FormatError::invalid(error.message());
        if let Some(span) = error.span() { problem.at_line(line_of(span.start)) } else { problem }
    };
    let mut table = DeTable::parse(text).map_err(located)?;
    let version = table.get_mut().remove("version");
    let version = version.ok_or_else(|| {
        FormatError::invalid(format_args!("not a scene file: its first line must be `version = {FORMAT_VERSION}`"))
    })?;
    let problem = match text[version.span()].parse::<u64>() {
        Ok(known) if (1..=FORMAT_VERSION.into()).contains(&known) => {
            let old = (known == 1).then(|| upgrade(table.get_mut())).transpose().map_err(located)?;
            return Ok((T::deserialize(toml::Deserializer::from(table)).map_err(located)?, old));
        }
        Ok(newer @ 1..) => format!("version {newer} needs a newer geoswarm; this one reads version {FORMAT_VERSION}"),
        _ => format!("the version must be a whole number, such as {FORMAT_VERSION}"),
    };
    Err(FormatError::invalid(problem).at_line(line_of(version.span().start)))
}

/// The real folder, so that `..` in a path leads where it seems to.
pub(super) fn folder_of(file: &Path) -> Result<PathBuf, SceneError> {
    Ok(real_path(&absolute(file)?).parent().map(real_path).unwrap_or_default())
}

/// Windows signs in to the server of a share as soon as a path on it is touched.
pub(super) fn is_network_share(path: &Path) -> bool {
    let is_drive = |prefix| matches!(prefix, Prefix::Disk(_) | Prefix::VerbatimDisk(_));
    matches!(path.components().next(), Some(Component::Prefix(prefix)) if !is_drive(prefix.kind()))
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(super) fn without_defaults<T: Default + Serialize, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    let [table, defaults] =
        [value, &T::default()].map(|value| toml::Table::try_from(value).map_err(ser::Error::custom));
    let (mut table, defaults) = (table?, defaults?);
    table.retain(|key, value| defaults.get(key) != Some(value));
    table.serialize(to)
}

pub(super) fn one_or_more<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
    match toml::Value::deserialize(from)? {
        toml::Value::String(one) => Ok(vec![one.into()]),
        more => more.try_into().map_err(|error: toml::de::Error| de::Error::custom(error.message())),
    }
}

/// The way from `folder` to `path`, with `/` on every system; `path` itself if it is on another drive, or was
/// given as an absolute path outside the folder's parent.
pub(super) fn relative_path(path: &Path, folder: &Path) -> PathBuf {
    // A scene file's own relative paths have been joined to its folder, and keep their `..`.
    let was_absolute = path.is_absolute() && !path.components().any(|part| part == Component::ParentDir);
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real =
        path.parent().zip(path.file_name()).map_or_else(|| real_path(&path), |(up, name)| real_path(up).join(name));
    let shared = real.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let near = folder.parent().filter(|parent| parent.parent().is_some()).unwrap_or(folder);
    if shared == 0 || (was_absolute && !real.starts_with(near)) {
        return path;
    }
    let way = folder.components().skip(shared).map(|_| Component::ParentDir).chain(real.components().skip(shared));
    let way: Vec<_> = way.map(Component::as_os_str).collect();
    if way.is_empty() { ".".into() } else { way.join("/".as_ref()).into() }
}
