//! The kinds of file that are written, and how each is known again.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipResult;

use super::read_up_to;

/// How much of a file's start is looked at. A scene file may begin with long comments.
const START_BYTES: u64 = 1 << 20;

/// A kind of file that geoswarm writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Report,
    Skyc,
    ZippedCsv,
    Scene,
    /// A picture, or a frame of a video.
    Png,
    /// A video in an MP4 or QuickTime container.
    Mp4,
    /// A video in a Matroska or WebM container.
    Matroska,
}

impl OutputKind {
    /// The kind that a name stands for.
    pub fn named(path: &Path) -> Option<Self> {
        let all = [Self::Report, Self::Skyc, Self::ZippedCsv, Self::Scene, Self::Png, Self::Mp4, Self::Matroska];
        let extension = path.extension()?;
        all.into_iter().find(|kind| kind.extensions().iter().any(|own| extension.eq_ignore_ascii_case(own)))
    }

    /// How its name may end, the usual way first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Report => &["html", "htm"],
            Self::Skyc => &["skyc"],
            Self::ZippedCsv => &["zip"],
            Self::Scene => &["toml"],
            Self::Png => &["png"],
            Self::Mp4 => &["mp4", "mov"],
            Self::Matroska => &["mkv", "webm"],
        }
    }

    /// Refuses a name that stands for anything else.
    pub fn check_name(self, path: &Path) -> io::Result<()> {
        if Self::named(path) == Some(self) {
            return Ok(());
        }
        let refusal = format!("the name of {} must end in .{}", self.noun(), self.extensions().join(" or ."));
        Err(io::Error::new(io::ErrorKind::InvalidInput, refusal))
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Report => "a safety report",
            Self::Skyc => "a Skybrush show",
            Self::ZippedCsv => "a show in zipped CSV",
            Self::Scene => "a scene file",
            Self::Png => "a PNG picture",
            Self::Mp4 | Self::Matroska => "a video",
        }
    }

    /// Whether a file's content is of this kind.
    pub(super) fn is_in(self, path: &Path) -> io::Result<bool> {
        let file = File::open(path)?;
        Ok(match self {
            Self::Report => is_report(&text(file)?),
            Self::Skyc => ZipArchive::new(BufReader::new(file)).and_then(is_skyc).unwrap_or(false),
            Self::ZippedCsv => ZipArchive::new(BufReader::new(file)).and_then(is_zipped_csv).unwrap_or(false),
            Self::Scene => is_scene(&text(file)?),
            Self::Png => read_up_to(file, 8)? == b"\x89PNG\r\n\x1a\n",
            Self::Mp4 => read_up_to(file, 8)?.ends_with(b"ftyp"),
            Self::Matroska => read_up_to(file, 4)? == b"\x1a\x45\xdf\xa3",
        })
    }
}

fn text(file: File) -> io::Result<String> {
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
    Ok(String::from_utf8_lossy(&read_up_to(decoded, START_BYTES)?).into_owned())
}

/// Others may give a page this title, but hardly this policy too.
fn is_report(page: &str) -> bool {
    page.contains("<title>Safety check") && page.contains("content=\"default-src 'none';")
}

/// By lines, so that a scene with a typing mistake is still one. `version = "1.0"` is some other program's.
fn is_scene(text: &str) -> bool {
    let top = text.lines().map(str::trim).take_while(|line| !line.starts_with('['));
    top.filter_map(|line| line.split_once('=')).any(|(key, value)| {
        key.trim().trim_matches(['"', '\'']) == "version" && value.trim().starts_with(|c: char| c.is_ascii_digit())
    })
}

fn is_skyc(archive: ZipArchive<BufReader<File>>) -> ZipResult<bool> {
    Ok(archive.file_names().flatten().any(|name| name.rsplit('/').next() == Some("show.json")))
}

/// It holds nothing but tables, and they are not logs.
fn is_zipped_csv(mut archive: ZipArchive<BufReader<File>>) -> ZipResult<bool> {
    let are_tables = archive.file_names().all(|name| name.is_ok_and(|name| name.ends_with(".csv")));
    Ok(are_tables && read_up_to(archive.by_index(0)?, 11)? == b"Time [msec]")
}
