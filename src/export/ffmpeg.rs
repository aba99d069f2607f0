//! Video through a pipe to `ffmpeg`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Receiver;

use glam::UVec2;

use super::encoder::{Encoder, Span};
use super::picture::{ExportError, PendingFrame};
use crate::files::Draft;
use crate::job::{Progress, Warning, WarningKind};
use crate::show::Audio;

/// The extensions of the videos that can be written.
pub const VIDEO_EXTENSIONS: [&str; 4] = ["mp4", "mov", "mkv", "webm"];
/// The encoders that will do for each, the best first, and its container. Left to choose, an ffmpeg without x264
/// writes MPEG-4 Part 2, which browsers do not play.
const FORMATS: [(&[Codec], &str); 4] = [
    (&[X264, OPEN_H264], "-f mp4 -movflags +faststart"),
    (&[X264, OPEN_H264], "-f mov -movflags +faststart"),
    (&[X264, OPEN_H264], "-f matroska"),
    (&[VP9], "-f webm"),
];
const X264: Codec = Codec { encoder: "libx264", options: "-crf 17 -preset fast", takes_odd_sizes: true };
/// What LGPL builds have. It knows no constant quality, so its quantiser is bounded.
const OPEN_H264: Codec =
    Codec { encoder: "libopenh264", options: "-b:v 50M -qmin 18 -qmax 24", takes_odd_sizes: false };
const VP9: Codec =
    Codec { encoder: "libvpx-vp9", options: "-crf 24 -b:v 0 -cpu-used 4 -row-mt 1", takes_odd_sizes: true };
/// Players take untagged video for one colour space or another, by its size. The tags are set on the frames,
/// because newer versions let those override the encoder's options.
const COLOUR: &str = "scale=out_color_matrix=bt709:out_range=tv,\
                      setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";

#[derive(Clone, Copy)]
struct Codec {
    encoder: &'static str,
    options: &'static str,
    takes_odd_sizes: bool,
}

pub(super) struct Ffmpeg {
    // The process ends before its files are removed.
    process: Process,
    /// Its standard input.
    frames: Option<Box<dyn Write + Send>>,
    draft: Draft,
    log: PathBuf,
    path: PathBuf,
    warnings: Vec<Warning>,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

impl Ffmpeg {
    pub fn start(path: &Path, size_px: UVec2, span: Span, audio: Option<&Audio>) -> Result<Self, ExportError> {
        let extension = path.extension().unwrap_or_default();
        let Some(kind) = VIDEO_EXTENSIONS.iter().position(|known| extension.eq_ignore_ascii_case(known)) else {
            let (name, known) = (path.display(), VIDEO_EXTENSIONS.join(", ."));
            return Err(ExportError::Setting(format!("{name}: a video's name must end in .{known} or .png")));
        };
        let unwritable = |error| ExportError::Write(path.into(), error);
        let ((codecs, container), has_odd_size) = (FORMATS[kind], size_px % 2 != UVec2::ZERO);
        let Codec { encoder, options, takes_odd_sizes } = first_available(codecs)?;
        if has_odd_size && !takes_odd_sizes {
            return Err(ExportError::Setting(format!("this ffmpeg's {encoder} needs an even width and height")));
        }
        let draft = Draft::beside(path).map_err(unwritable)?;
        let [log, mp3] = ["log", "audio"].map(|name| draft.folder().join(name));
        let mut command = Command::new("ffmpeg");
        let input = format!("-f rawvideo -pix_fmt rgba -s {}x{} -r {} -i pipe:0", size_px.x, size_px.y, span.fps);
        command.args(["-v", "error", "-y"]).args(input.split(' '));

        let audio = audio.filter(|audio| audio.start_s < span.to_s);
        if let Some(audio) = audio {
            fs::write(&mp3, &audio.mp3).map_err(unwritable)?;
        }
        let has_bad_audio = audio.is_some() && !is_playable(&mp3);
        if !has_bad_audio && let Some(audio) = audio {
            let (late_s, length_s) = (audio.start_s - span.from_s, span.frames()? as f64 / span.fps);
            let (silence_ms, skip_s) = (late_s.max(0.0) * 1000.0, (-late_s).max(0.0));
            let filter =
                format!("adelay={silence_ms:.0}:all=1,apad,atrim={skip_s}:{},asetpts=N/SR/TB", skip_s + length_s);
            command.args(["-f", "mp3", "-i"]).arg(file_url(&mp3));
            command.args(["-map", "0:v", "-map", "1:a", "-af", &filter]);
        }
        // The usual format stores colour for squares of four pixels.
        command.args(["-vf", COLOUR, "-pix_fmt", if has_odd_size { "yuv444p" } else { "yuv420p" }]);
        command.args(["-c:v", encoder]).args(options.split(' ')).args(container.split(' ')).arg(file_url(draft.path()));
        let (frames, stdin) = channel().map_err(unwritable)?;
        command.stdin(stdin).stdout(Stdio::null()).stderr(File::create(&log).map_err(unwritable)?);
        log::debug!("running {command:?}");
        let process = Process(command.spawn().map_err(ExportError::NoFfmpeg)?);
        let warnings = [
            has_odd_size.then_some("not every player takes a video whose width or height is odd"),
            has_bad_audio.then_some("the show's audio is not a playable MP3, so the video is silent"),
        ];
        let warnings = warnings.into_iter().flatten().map(|loss| WarningKind::Lost.of(loss)).collect();
        Ok(Self { frames: Some(Box::new(frames)), process, draft, log, path: path.into(), warnings })
    }
}

impl Encoder for Ffmpeg {
    fn encode(&mut self, frames: Receiver<PendingFrame>, progress: &Progress) -> Result<(), ExportError> {
        let mut pipe = self.frames.take().expect("frames are encoded once");
        let mut took_all = true;
        for frame in frames {
            took_all = frame.write_raw(&mut pipe)?.is_ok();
            progress.advance(1)?;
            if !took_all {
                break;
            }
        }
        progress.advance(0)?;
        drop(pipe);
        let status = self.process.0.wait().map_err(ExportError::NoFfmpeg)?;
        // Some versions report a full disk, and yet end with status 0.
        let log = String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned();
        let write_failure = log.lines().find(|line| line.contains("Error writing") || line.contains("Error closing"));
        if took_all && status.success() && write_failure.is_none() {
            return Ok(());
        }
        Err(ExportError::Ffmpeg(write_failure.or(log.lines().next()).map_or_else(|| status.to_string(), String::from)))
    }

    fn finish(self: Box<Self>) -> Result<Vec<Warning>, ExportError> {
        let Self { draft, path, warnings, .. } = *self;
        draft.finish().map(|()| warnings).map_err(|error| ExportError::Write(path, error))
    }
}

/// On Linux a socket moves frames three times as fast as a pipe does.
#[cfg(target_os = "linux")]
fn channel() -> std::io::Result<(impl Write + Send, Stdio)> {
    std::os::unix::net::UnixStream::pair().map(|(ours, theirs)| (ours, std::os::fd::OwnedFd::from(theirs).into()))
}

#[cfg(not(target_os = "linux"))]
fn channel() -> std::io::Result<(impl Write + Send, Stdio)> {
    std::io::pipe().map(|(theirs, ours)| (ours, theirs.into()))
}

fn is_playable(mp3: &Path) -> bool {
    let mut trial = Command::new("ffmpeg");
    trial.args(["-f", "mp3", "-i"]).arg(file_url(mp3)).args(["-t", "1", "-f", "null", "-"]);
    trial.output().is_ok_and(|ran| ran.status.success())
}

/// A list that cannot be had is left to the real run to explain.
fn first_available(codecs: &[Codec]) -> Result<Codec, ExportError> {
    let listed = Command::new("ffmpeg").args(["-v", "error", "-encoders"]).output().map_err(ExportError::NoFfmpeg)?;
    let list = String::from_utf8_lossy(&listed.stdout);
    let is_listed = |codec: &Codec| list.is_empty() || list.split_whitespace().any(|word| word == codec.encoder);
    codecs.iter().copied().find(is_listed).ok_or_else(|| {
        let best = codecs[0].encoder;
        ExportError::Ffmpeg(format!("it was built without the encoder {best}; install a full build, or write PNGs"))
    })
}

/// So that no name is taken for an option or a protocol.
fn file_url(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].join("".as_ref())
}
