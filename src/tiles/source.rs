use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::{TileError, TileId};

pub(crate) const OSM_CREDIT: &str = "© OpenStreetMap contributors";
const OSM_HOST: &str = "tile.openstreetmap.org";
const OSM_TEMPLATE: &str = "https://tile.openstreetmap.org/{z}/{x}/{y}.png";
/// How much disk the downloaded tiles of all servers may take by default.
pub const DISK_CACHE_BYTES: u64 = 512 << 20;

/// Where tiles come from: `osm`, an XYZ URL template, a folder, an `.mbtiles` or a `.pmtiles` file.
///
/// Parsing touches neither disk nor network. `Display` and `Debug` show only the host of a URL,
/// since any other part may hold a key.
///
/// ```
/// let source: geoswarm::tiles::TileSource = "https://maps.example/{z}/{x}/{y}.jpg?key=secret".parse()?;
/// assert!(source.is_remote());
/// assert_eq!(source.to_string(), "maps.example");
/// # Ok::<(), geoswarm::tiles::TileError>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct TileSource {
    typed: String,
    pub(super) location: Location,
    pub(super) credit: Option<String>,
    pub(super) cache_folder: Option<PathBuf>,
    pub(super) cache_bytes: u64,
}

#[derive(Clone, PartialEq)]
pub(super) enum Location {
    Server(UrlTemplate),
    Path { path: PathBuf, rows_from_south: bool },
}

impl TileSource {
    /// Whether opening it would use the network: a server, or a Windows share. A file that
    /// names such a source must not get it opened without the user's say.
    pub fn is_remote(&self) -> bool {
        let Some(path) = self.path() else { return true };
        let path = path.to_string_lossy().replace('\\', "/");
        let verbatim_drive = path.starts_with("//?/") && path.get(5..6) == Some(":");
        (path.starts_with("//") || path.starts_with("/??/")) && !verbatim_drive
    }

    /// The file or folder, unless it is a server.
    pub fn path(&self) -> Option<&Path> {
        match &self.location {
            Location::Server(_) => None,
            Location::Path { path, .. } => Some(path),
        }
    }

    /// The text this was parsed from, with any key in it. Not for messages.
    pub fn unredacted(&self) -> &str {
        &self.typed
    }

    /// Shows `credit` in place of what the source says of itself.
    pub fn with_credit(self, credit: &str) -> Self {
        Self { credit: Some(credit.to_owned()), ..self }
    }

    /// Keeps downloads in `folder`, up to `max_bytes`, and not in the user's cache folder.
    pub fn cached_in(self, folder: &Path, max_bytes: u64) -> Self {
        Self { cache_folder: Some(folder.to_owned()), cache_bytes: max_bytes, ..self }
    }
}

impl FromStr for TileSource {
    type Err = TileError;

    fn from_str(typed: &str) -> Result<Self, TileError> {
        let typed = typed.trim().trim_matches('"');
        let mut text = if typed.eq_ignore_ascii_case("osm") { OSM_TEMPLATE } else { typed }.to_owned();
        // A browser's address bar escapes the braces, and providers differ in how they spell the names.
        for (spelling, usual) in [
            ("%7B", "{"),
            ("%7b", "{"),
            ("%7D", "}"),
            ("%7d", "}"),
            ("${", "{"),
            ("{Z}", "{z}"),
            ("{X}", "{x}"),
            ("{Y}", "{y}"),
            ("{zoom}", "{z}"),
        ] {
            text = text.replace(spelling, usual);
        }
        let location = match text.split_once("://") {
            _ if text.is_empty() => return Err(TileError::NotASource),
            Some((scheme, rest)) => Location::Server(UrlTemplate::new(scheme, rest)?),
            None => {
                let path =
                    text.split_once("{z}").map_or(typed, |(folder, _)| if folder.is_empty() { "." } else { folder });
                Location::Path { path: path.into(), rows_from_south: text.contains("{-y}") }
            }
        };
        Ok(Self { typed: typed.to_owned(), location, credit: None, cache_folder: None, cache_bytes: DISK_CACHE_BYTES })
    }
}

impl fmt::Display for TileSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Location::Server(template) => f.write_str(&template.host),
            // A URL that lacks its scheme is taken for a path, and its query may hold a key.
            Location::Path { path, .. } => {
                let path = path.to_string_lossy();
                f.write_str(
                    path.rsplit_once('?').filter(|(_, query)| query.contains('=')).map_or(&path, |(path, _)| path),
                )
            }
        }
    }
}

impl fmt::Debug for TileSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TileSource({self})")
    }
}

/// Deliberately without `Debug`.
#[derive(Clone, PartialEq)]
pub(super) struct UrlTemplate {
    text: String,
    host: String,
}

impl UrlTemplate {
    fn new(scheme: &str, rest: &str) -> Result<Self, TileError> {
        let scheme = scheme.to_ascii_lowercase();
        if scheme != "http" && scheme != "https" {
            return Err(TileError::NotASource);
        }
        // One subdomain is enough for two connections, and `{r}` asks for double-size tiles.
        let text = format!("{scheme}://{rest}").replace("{s}", "a").replace("{a-c}", "a").replace("{r}", "");
        let mut template = Self { text, host: String::new() };
        let has = |name| template.text.contains(name);
        let url = template.url(TileId::default());
        if !(has("{z}") && has("{x}") && (has("{y}") || has("{-y}"))) || url.contains(['{', '}']) {
            return Err(TileError::Placeholders);
        }
        let uri: http::Uri = url.parse().map_err(|_| TileError::NotASource)?;
        template.host = uri.host().filter(|host| !host.is_empty()).ok_or(TileError::NotASource)?.to_ascii_lowercase();
        Ok(template)
    }

    pub(super) fn url(&self, id: TileId) -> String {
        [("{z}", id.z.into()), ("{x}", id.x), ("{y}", id.y), ("{-y}", id.row_from_south())]
            .iter()
            .fold(self.text.clone(), |url, (name, value)| url.replace(name, &value.to_string()))
    }

    pub(super) fn is_osm(&self) -> bool {
        self.host.ends_with(OSM_HOST)
    }

    pub(super) fn credit(&self) -> String {
        if self.is_osm() { OSM_CREDIT.to_owned() } else { format!("Tiles: {}", self.host) }
    }
}
