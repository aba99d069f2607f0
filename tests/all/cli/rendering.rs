use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use geoswarm::formation::{Fleet, Storyboard, no_point_files};
use geoswarm::show::{Audio, Show};
use serde_json::{Value, json};

use super::{Desk, Ran};

const SMALL: &str = "--size 160x120 --quality fast";

/// The streams of a video, as ffprobe sees them.
fn probe(video: &Path) -> Value {
    let ran = Command::new("ffprobe").args(["-v", "error", "-of", "json", "-show_streams"]).arg(video).output();
    Ran::from(ran.expect("this test needs ffmpeg")).json()["streams"].take()
}

#[test]
fn a_picture_shows_all_and_the_drone_that_is_looked_at_is_picked() {
    let desk = Desk::new();
    let ran = desk.succeed("render --count 60 --text HI --size 160x120 --pick 0,0 -o a.png --json");
    let stats = ran.json();
    assert_eq!([&stats["total"], &stats["visible"], &stats["picked"]], [&json!(60), &json!(60), &json!(null)]);
    assert!(stats["draw_calls"].as_u64().unwrap() > 0 && ran.stderr.is_empty(), "{ran:?}");
    assert_eq!(image::image_dimensions(desk.path("a.png")).unwrap(), (160, 120));

    let [east, north, up]: [f64; 3] = serde_json::from_value(desk.json("sample --time 2")[137]["enu"].take()).unwrap();
    let camera = format!("--eye {east},{},{up} --look-at {east},{north},{up}", north - 2.0);
    let stats = desk.json(&format!("render {SMALL} --time 2 {camera} --pick 80,60 -o a.png"));
    assert!(stats["picked"] == 137 && stats["visible"].as_u64().unwrap() < 200, "{stats}");
}

#[test]
fn numbered_pictures_are_the_pictures_of_their_moments() {
    let desk = Desk::new();
    desk.succeed(&format!("render {SMALL} --trails 1 --from 1 --to 2 --fps 4 -o f%02d.png"));
    assert_eq!(desk.names(), ["f00.png", "f01.png", "f02.png", "f03.png"]);
    desk.succeed(&format!("render {SMALL} --trails 1 --time 1.5 -o still.png"));
    let [still, same, next] = ["still.png", "f02.png", "f03.png"].map(|name| image::open(desk.path(name)).unwrap());
    assert!(still == same && still != next);
}

#[test]
fn a_video_has_its_size_rate_and_length() {
    let desk = Desk::new();
    desk.succeed("render --size 65x49 --quality fast --to 1 --fps 5 --output=-a.MP4");
    let video = &probe(&desk.path("-a.MP4"))[0];
    let found = ["width", "height", "nb_frames", "r_frame_rate"].map(|field| video[field].clone());
    assert_eq!(found, [json!(65), json!(49), json!("5"), json!("5/1")]);
}

#[test]
fn the_audio_keeps_its_place_in_the_show() {
    let desk = Desk::new();
    let ffmpeg = |line: &str| Command::new("ffmpeg").args(line.split(' ')).current_dir(desk.path("")).output().unwrap();
    // A tone from 3 s to 4 s.
    let audio = Audio { mp3: ffmpeg("-f lavfi -i sine=d=1 -f mp3 -").stdout, start_s: 3.0 };
    let flights = Storyboard { fleet: Fleet::of(2), steps: vec![] }.plan(&no_point_files, &Default::default()).unwrap();
    let show = Show { audio: Some(audio), ..flights };
    geoswarm::formats::save(&show, None, &desk.path("a.skyc"), &Default::default()).unwrap();
    for (span, expected) in [("--from 2 --to 5", "..##.."), ("--from 3.5 --to 4.5", "#.")] {
        desk.succeed(&format!("render a.skyc {span} --fps 2 --size 64x48 --quality fast -o a.mp4"));
        let samples = ffmpeg("-i a.mp4 -ar 8000 -f u8 -").stdout;
        let is_loud = |half_second: &[u8]| half_second[1000..3000].iter().any(|sample| sample.abs_diff(128) > 4);
        let heard: String = samples.chunks_exact(4000).map(|part| if is_loud(part) { '#' } else { '.' }).collect();
        assert_eq!(heard, expected);
    }
}

#[test]
fn a_video_has_its_codec_and_colour_tags() {
    let desk = Desk::new();
    for (name, codec) in [("a.mp4", "h264"), ("a.mkv", "h264"), ("a.webm", "vp9")] {
        desk.succeed(&format!("render --size 64x48 --quality fast --to 0.1 -o {name}"));
        let video = &probe(&desk.path(name))[0];
        let found = ["codec_name", "color_space", "color_primaries", "color_transfer", "color_range"];
        assert_eq!(found.map(|field| video[field].clone()), [codec, "bt709", "bt709", "iec61966-2-1", "tv"]);
    }
}

#[test]
#[cfg(unix)]
fn an_ffmpeg_without_the_encoder_is_named() {
    let desk = Desk::new();
    desk.write("ffmpeg", "#!/bin/sh\necho ' V.S... mpeg4 MPEG-4 part 2'; echo \"$MORE\"");
    std::fs::set_permissions(desk.path("ffmpeg"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    for (more, cause) in [("", "without the encoder libx264"), (" V....D libopenh264", "libopenh264 needs an even")] {
        let mut command = desk.command("render --size 65x48 -o a.mp4");
        Ran::from(command.env("PATH", desk.path("")).env("MORE", more).output().unwrap()).assert_refused(cause);
    }
    assert_eq!(desk.names(), ["ffmpeg"]);
}

#[test]
fn a_scene_files_server_is_off_until_allowed_and_then_credited_and_reported() {
    let (desk, listener) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}/{{z}}/{{x}}/{{y}}.png?key=s3cr3t", listener.local_addr().unwrap());
    desk.write("scene.toml", format!("version = 1\nimagery = \"{url}\"\ncredit = \"Example Maps\""));
    let off = desk.succeed(&format!("render scene.toml {SMALL} -o off.png"));
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err() && off.stderr.contains("--allow-network"), "{off:?}");

    listener.set_nonblocking(false).unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            _ = stream.write_all(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        }
    });
    let mut command = desk.command(&format!("render scene.toml {SMALL} --allow-network -o on.png"));
    let on = Ran::from(command.env("XDG_CACHE_HOME", desk.path("cache")).env("NO_PROXY", "*").output().unwrap());
    assert!(on.status == Some(0) && on.stderr.contains("403"), "{on:?}");
    assert!(!format!("{off:?}{on:?}").contains("s3cr3t"));
    let bright_in_corner = |name| {
        let corner = image::open(desk.path(name)).unwrap().crop_imm(100, 108, 60, 12).into_luma8();
        corner.pixels().filter(|pixel| pixel[0] > 160).count()
    };
    assert!(bright_in_corner("off.png") == 0 && bright_in_corner("on.png") > 30);
}

#[test]
fn a_show_is_timed_with_its_seeks_alone_and_in_the_window() {
    let desk = Desk::new();
    desk.succeed("export --count 20 --text A -o show.toml");
    for options in ["--cull gpu", "--window"] {
        let timed = desk.json(&format!("bench show.toml --frames 2 --warmup 1 {options}"));
        let [seek_ms, p99_ms] = ["seek_ms", "p99_ms"].map(|name| timed[name].as_f64().unwrap());
        assert!(seek_ms > 0.0 && p99_ms > 0.0 && timed["visible"] == 20, "{timed}");
    }
    assert!(desk.json("bench --text A --count 20 --frames 1 --warmup 1")["seek_ms"].is_null());
}
