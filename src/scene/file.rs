//! Scene files: a [`Document`] as TOML.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf, Prefix};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use toml::de::DeTable;

use super::document::{validate_camera, validate_trails};
use super::error::absolute;
use super::migration::FleetLimits;
use super::{Document, FleetChoice, SceneError};
use crate::camera::Orbit;
use crate::formats::FormatError;

/// The version of the scene files that are written, and the newest that is read.
pub const FORMAT_VERSION: u32 = 2;
/// The largest scene file.
pub const MAX_SCENE_BYTES: u64 = 4 << 20;

impl Document {
    /// Reads a scene file. The paths in it count from its folder, and the servers in it are off.
    pub fn read(path: &Path) -> Result<Self, SceneError> {
        let mut document = read_text(path).and_then(|text| parse(&text)).map_err(|error| error.in_file(path))?;
        document.validate().map_err(|error| SceneError::in_file(path, error))?;
        if let Some(share) = document.paths_mut().find(|named| is_network_share(named)) {
            let problem =
                format!("{} is on the network; name it by a drive letter or a relative path", share.display());
            return Err(SceneError::in_file(path, problem));
        }
        document.anchor_paths(&folder_of(path)?)?;
        Ok(document)
    }

    /// Makes the paths of a scene file in `folder` absolute.
    pub(super) fn anchor_paths(&mut self, folder: &Path) -> Result<(), SceneError> {
        self.move_paths(|named| folder.join(named.to_string_lossy().replace('\\', "/")))
    }

    pub(super) fn move_paths(&mut self, moved: impl Fn(&Path) -> PathBuf) -> Result<(), SceneError> {
        self.paths_mut().for_each(|path| *path = moved(path));
        for tiles in [&mut self.imagery, &mut self.terrain] {
            *tiles = tiles.take().map(|tiles| tiles.with_path(&moved)).transpose()?;
        }
        Ok(())
    }
}

pub(super) fn read_text(path: &Path) -> Result<String, FormatError> {
    let mut text = String::new();
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoder.strip_bom(true).build(File::open(path)?).take(MAX_SCENE_BYTES + 1).read_to_string(&mut text)?;
    if text.len() as u64 > MAX_SCENE_BYTES {
        return Err(FormatError::too_large("bytes in a scene file", MAX_SCENE_BYTES));
    }
    Ok(text)
}

pub(super) fn parse(text: &str) -> Result<Document, FormatError> {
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
        Ok(1) => {
            let planned = FleetLimits::take_from(table.get_mut()).map_err(located)?;
            let mut document = Document::deserialize(toml::Deserializer::from(table)).map_err(located)?;
            planned.merge_into(&mut document);
            return Ok(document);
        }
        Ok(known) if known == u64::from(FORMAT_VERSION) => {
            return Document::deserialize(toml::Deserializer::from(table)).map_err(located);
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

pub(super) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Windows signs in to the server of a share as soon as a path on it is touched.
fn is_network_share(path: &Path) -> bool {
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

// Values are checked while they are read, because only then is their line known.

pub(super) fn checked_fleet<'de, D: Deserializer<'de>>(from: D) -> Result<FleetChoice, D::Error> {
    let fleet = FleetChoice::deserialize(from)?;
    fleet.validate().map(|()| fleet).map_err(de::Error::custom)
}

pub(super) fn checked_camera<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Orbit>, D::Error> {
    let orbit = Orbit::deserialize(from)?;
    validate_camera(&orbit).map(|()| Some(orbit)).map_err(de::Error::custom)
}

pub(super) fn checked_trails<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let trails_s = f64::deserialize(from)?;
    validate_trails(trails_s).map(|()| trails_s).map_err(de::Error::custom)
}
