//! What an output may replace, and what a stopped command leaves behind.

use std::fs;
use std::io::Write;

use serde_json::json;

use super::Desk;

const TINY: &str = "--size 16x16 --quality fast";
const LOG: &str = "time,id,lat,lon,alt\n0,a,47,11,600\n1,a,47,11,601\n";

impl Desk {
    /// The command is refused, and `name` and the rest of the folder stay as they are.
    #[track_caller]
    fn assert_kept(&self, line: &str, name: &str, cause: &str) {
        let state = || (self.names(), fs::read(self.path(name)).unwrap());
        let before = state();
        self.run(line).assert_refused(cause);
        assert!(state() == before, "{line}");
    }

    fn write_png(&self, name: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let disc = |x: u32, y: u32| image::Rgb([if x.abs_diff(16) + y.abs_diff(16) < 12 { 255 } else { 0 }; 3]);
        image::RgbImage::from_fn(32, 32, disc).save(self.path(name)).unwrap();
    }

    fn write_zip(&self, name: &str, entry: &str, content: &str) {
        let mut zip = zip::ZipWriter::new(fs::File::create(self.path(name)).unwrap());
        zip.start_file(entry, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
        zip.finish().unwrap();
    }
}

#[test]
fn our_own_outputs_are_written_again() {
    let desk = Desk::new();
    // As `mktemp` leaves it.
    desk.write("a.skyc", "");
    let lines = ["export -o a.skyc", "export -o a.zip", "export -o a.toml", "check --report a.htm"].map(String::from);
    let pictures = ["a.png", "a%d.png --to 0.1", "a.mov --to 0.1", "a.webm --to 0.1"];
    for line in lines.into_iter().chain(pictures.map(|output| format!("render {TINY} -o {output}"))) {
        (0..2).for_each(|_| _ = desk.succeed(&format!("{line} --count 2")));
    }
    assert_eq!(
        desk.names(),
        ["a.htm", "a.mov", "a.png", "a.skyc", "a.toml", "a.webm", "a.zip", "a0.png", "a1.png", "a2.png"]
    );
}

#[test]
fn a_file_of_another_kind_is_not_replaced() {
    let desk = Desk::new();
    desk.succeed("export --count 2 -o show.skyc");
    for name in ["show.html", "show.zip", "show.png", "show.mp4", "show.mkv", "show.toml", "frame1.png"] {
        fs::copy(desk.path("show.skyc"), desk.path(name)).unwrap();
    }
    desk.write("notes.html", "<!DOCTYPE html><title>Safety check of the ladders</title>");
    desk.write("Cargo.toml", "[package]\nversion = 1");
    desk.write("REUSE.toml", "version = 1\n[[annotations]]\npath = \"*\"");
    desk.write("newer.toml", "version = 99");
    desk.write_zip("photos.zip", "beach.jpg", "sand");
    desk.write_zip("photos.skyc", "beach.jpg", "sand");
    desk.write_zip("logs.zip", "flight.csv", LOG);
    for (command, name, cause) in [
        ("check --report", "show.skyc", "must end in .html or .htm"),
        ("check --report", "show.html", "is not a safety report"),
        ("check --report", "notes.html", "is not a safety report"),
        ("export --force -o", "photos.zip", "is not a show"),
        ("export -o", "logs.zip", "is not a show"),
        ("export -o", "show.zip", "is not a show"),
        ("export -o", "photos.skyc", "is not a Skybrush show"),
        ("export --force -o", "Cargo.toml", "is not a scene file"),
        ("export --force -o", "show.toml", "is not a scene file"),
        ("export --force -o", "REUSE.toml", "does not open as a scene"),
        ("export --force -o", "newer.toml", "needs a newer geoswarm"),
        ("render -o", "show.png", "is not a PNG"),
        ("render -o", "show.mp4", "is not a video"),
        ("render -o", "show.mkv", "is not a video"),
    ] {
        // Loading would fail, so this cause shows that the refusal comes first.
        desk.assert_kept(&format!("{command} {name} --image missing.png"), name, cause);
    }
    desk.assert_kept(&format!("render {TINY} --to 1 -o frame%d.png"), "frame1.png", "frame1.png: it exists and is not");
    desk.assert_kept("bench --png show.skyc", "show.skyc", "must end in .png");
}

#[test]
fn no_input_is_replaced() {
    let desk = Desk::new();
    ["logo1.png", "tiles/0/0/0.png", "skin1.png"].into_iter().for_each(|name| desk.write_png(name));
    let model = crate::model::draft::Draft::square().with("images", json!([{"uri": "skin%31.png"}]));
    desk.write("model.gltf", model.0.to_string());
    for (options, name, cause) in [
        ("--image logo1.png -o logo1.png", "logo1.png", "an input"),
        ("--image logo1.png --to 1 -o logo%d.png", "logo1.png", "an input"),
        ("--imagery tiles -o tiles/0/0/0.png", "tiles/0/0/0.png", "inside an input folder"),
        ("--imagery tiles/{z}/{x}/{y}.png --to 1 -o tiles/0/0/%d.png", "tiles/0/0/0.png", "inside an input folder"),
        ("--model model.gltf -o skin1.png", "skin1.png", "an input"),
        ("--model model.gltf --to 1 -o skin%d.png", "skin1.png", "an input"),
    ] {
        desk.assert_kept(&format!("render {TINY} --count 20 {options}"), name, cause);
    }
    desk.assert_kept("bench --count 1 --frames 0 --model model.gltf --png skin1.png", "skin1.png", "an input");
    desk.succeed(&format!("render {TINY} --imagery tiles -o tiles/../logo1.png"));
}

#[test]
#[cfg(unix)]
fn links_and_read_only_frames_do_not_get_around_the_rule() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let desk = Desk::new();
    desk.succeed("export --count 2 -o show.skyc");
    ["tiles/0/0/0.png", "far.png", "frame2.png"].into_iter().for_each(|name| desk.write_png(name));
    fs::hard_link(desk.path("show.skyc"), desk.path("hard.skyc")).unwrap();
    let links = [("show.skyc", "soft.skyc"), ("show.skyc", "page.html"), ("tiles/0/0/0.png", "in.png")];
    for (to, name) in links.into_iter().chain([("far.png", "tiles/out.png")]) {
        symlink(desk.path(to), desk.path(name)).unwrap();
    }
    fs::set_permissions(desk.path("frame2.png"), fs::Permissions::from_mode(0o444)).unwrap();
    desk.assert_kept("export show.skyc -o hard.skyc", "hard.skyc", "an input");
    desk.assert_kept("export show.skyc -o soft.skyc", "show.skyc", "an input");
    desk.assert_kept("check --report page.html", "show.skyc", "not a safety report");
    desk.assert_kept("render --imagery tiles -o in.png", "in.png", "inside an input folder");
    desk.assert_kept("render --imagery tiles -o tiles/out.png", "far.png", "inside an input folder");
    desk.assert_kept(&format!("render {TINY} --to 1 -o frame%d.png"), "frame2.png", "read-only");
}

#[test]
fn a_scene_replaces_its_own_file_and_another_only_by_force() {
    let desk = Desk::new();
    desk.write("a.toml", "# Ours\nversion = 1\n[fleet]\ncount = 5 # in the van\n");
    desk.write("b.toml", "# Theirs\nversion = 1\n");
    desk.succeed("export a.toml --count 6 -o a.toml");
    desk.assert_kept("export a.toml -o b.toml", "b.toml", "--force");
    desk.succeed("export a.toml -o b.toml --force");
    let [a, b] = ["a.toml", "b.toml"].map(|name| fs::read_to_string(desk.path(name)).unwrap());
    assert!(a.starts_with("# Ours\n") && a.ends_with("count = 6 # in the van\n") && a == b, "{a}{b}");
}

#[cfg(unix)]
mod signals {
    use std::process::{Child, Command, Stdio};

    use super::*;

    fn drafts(desk: &Desk) -> Vec<String> {
        desk.names().into_iter().filter(|name| name.starts_with('.')).collect()
    }

    /// Starts a render of hours, and waits for its draft.
    fn start(desk: &Desk, mut command: Command) -> Child {
        let before = drafts(desk);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let has_files = |name: &String| desk.path(name).read_dir().is_ok_and(|files| files.count() > 1);
        while !drafts(desk).iter().any(|name| !before.contains(name) && has_files(name)) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        child
    }

    fn endless(desk: &Desk, output: &str) -> Command {
        desk.command(&format!("render {TINY} --count 2 --to 30000 -o {output}"))
    }

    fn send(signal: &str, child: &Child) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
    }

    #[test]
    fn a_stopped_video_leaves_the_old_file_and_no_other() {
        for (signal, status) in [("INT", 130), ("TERM", 143), ("HUP", 129)] {
            for (output, old, content) in
                [("a.mp4", "a.mp4", &b"\0\0\0\x20ftyp"[..]), ("%d.png", "0.png", b"\x89PNG\r\n\x1a\n")]
            {
                let desk = Desk::new();
                desk.write(old, content);
                let mut child = start(&desk, endless(&desk, output));
                send(signal, &child);
                assert_eq!(child.wait().unwrap().code(), Some(status));
                assert_eq!((fs::read(desk.path(old)).unwrap(), desk.names()), (content.into(), vec![old.into()]));
            }
        }
    }

    #[test]
    fn nohup_is_obeyed() {
        let desk = Desk::new();
        let (render, mut nohup) = (endless(&desk, "a.mp4"), Command::new("nohup"));
        nohup.arg(render.get_program()).args(render.get_args()).current_dir(desk.path(""));
        let mut child = start(&desk, nohup);
        ["HUP", "TERM"].into_iter().for_each(|signal| send(signal, &child));
        assert_eq!(child.wait().unwrap().code(), Some(143));
    }

    #[test]
    fn the_draft_of_a_killed_command_goes_with_the_next_output_and_that_of_a_running_one_stays() {
        let desk = Desk::new();
        fs::create_dir(desk.path(".geoswarm-mine.draft")).unwrap();
        let mut child = start(&desk, endless(&desk, "%d.png"));
        desk.succeed("export --count 2 -o a.toml");
        let while_running = drafts(&desk).len();
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!((while_running, drafts(&desk).len()), (2, 2));
        desk.succeed("export --count 2 -o a.toml");
        assert_eq!(drafts(&desk), [".geoswarm-mine.draft"]);
    }
}
