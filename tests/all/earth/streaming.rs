use std::sync::{Arc, RwLock, mpsc};
use std::time::Duration;

use geoswarm::camera::Camera;
use geoswarm::geodesy::geoid_height_m;
use geoswarm::job::Waker;
use geoswarm::render::{RenderError, Scenery, Shot};
use geoswarm::tiles::{Ground, Imagery, Loading, Terrain};
use glam::{DVec3, UVec2, dvec3};

use super::server::{KEY, TileServer, reply};
use super::studio::Studio;
use super::{png, terrarium};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn filled(colour: [u8; 4]) -> Vec<u8> {
    reply("200 OK", &png(4, |_, _| colour))
}

fn studio_with(server: &TileServer) -> Studio {
    let mut studio = Studio::new(Scenery {
        ground: Ground::new(Some(&Imagery::open(&server.source()).unwrap()), None),
        ..Scenery::default()
    });
    studio.move_to(47.26, 11.34, 0.0);
    studio
}

#[test]
fn a_window_draws_while_the_server_stalls_and_is_woken_for_tiles() {
    let stall = Arc::new(RwLock::new(()));
    let (stalled, gate) = (stall.write().unwrap(), stall.clone());
    let server = TileServer::start(move |_| gate.read().map(|_| filled(RED)).unwrap());
    let mut studio = studio_with(&server);
    let (wake, woken) = mpsc::channel();
    studio.loading = Loading::InBackground { waker: Waker::new(move || _ = wake.send(())), has_coarse_terrain: false };
    assert!(studio.colour_from(500.0)[0] < 130);
    assert!(studio.scenery.ground.pending_tiles() > 0);
    drop(stalled);
    while studio.scenery.ground.pending_tiles() > 0 {
        woken.recv_timeout(Duration::from_secs(30)).unwrap();
        studio.colour_from(500.0);
    }
    assert!(studio.colour_from(500.0)[0] > 200);
    assert_eq!(studio.scenery.ground.problems(), []);
}

#[test]
fn imagery_is_as_fine_as_the_screen_and_each_tile_is_asked_for_once() {
    let server = TileServer::start(|_| filled(RED));
    let mut studio = studio_with(&server);
    studio.size_px = UVec2::new(1280, 720);
    // From 1,000 m a pixel covers 1.15 m. Level 16 has 1.62 m a texel here, and 17 has 0.81 m.
    studio.colour_from(1000.0);
    assert_eq!(server.requests().iter().map(|request| request.id.z).max(), Some(16));
    studio.picture(dvec3(0.0, -120.0, 30.0), DVec3::Z * 20.0);
    let mut asked: Vec<_> = server.requests().iter().map(|request| request.id).collect();
    asked.sort();
    assert!(asked.len() < 250 && asked.windows(2).all(|pair| pair[0] != pair[1]), "{} tiles", asked.len());
}

#[test]
fn a_picture_waits_shows_parents_and_reports_what_it_could_not_get() {
    let server = TileServer::start(|request| match request.id.z {
        0..=2 => filled(BLUE),
        3 => reply("200 OK", b"garbage"),
        4 => {
            std::thread::sleep(Duration::from_millis(100));
            filled(RED)
        }
        5 => reply("404 Not Found", b""),
        _ => reply("429 Too Many Requests\r\nRetry-After: 600", b""),
    });
    let mut studio = studio_with(&server);
    let [red, _, blue] = studio.colour_from(500.0);
    assert!(red > 200 && blue < 60);
    let problems = crate::lines(&studio.scenery.ground.problems());
    assert!(["tile 3/4/2: it is not a PNG", "404", "429"].iter().all(|cause| problems.contains(cause)), "{problems}");
    assert!(!problems.contains(KEY));
}

#[test]
fn a_picture_is_finished_without_a_server_that_has_died() {
    let server = TileServer::start(|request| if request.id.z == 0 { filled(RED) } else { Vec::new() });
    let mut studio = studio_with(&server);
    assert!(studio.colour_from(500.0)[0] > 200);
    assert!(studio.scenery.ground.problems()[0].text.contains("connection failed"));
    assert!(server.requests().len() < 10);
}

#[test]
fn terrain_shows_from_a_server_that_has_no_coarse_levels() {
    let server = TileServer::start(|request| match request.id.z {
        9 => filled(terrarium(900)),
        _ => reply("404 Not Found", b""),
    });
    let mut studio = Studio::new(Scenery {
        ground: Ground::new(None, Some(&Terrain::open(&server.source()).unwrap())),
        ..Scenery::default()
    });
    studio.move_to(47.26, 11.34, 900.0 + geoid_height_m(47.26, 11.34));
    assert!(studio.can_pick(DVec3::Z, DVec3::splat(5.0)));
    assert!(!studio.can_pick(-DVec3::Z, DVec3::splat(5.0)));
}

#[test]
fn tiles_outlast_their_renderer_and_are_never_left_out_unnoticed() {
    let server = TileServer::start(|_| filled(RED));
    let mut studio = studio_with(&server);
    let (colour, requests) = (studio.colour_from(500.0), server.requests().len());
    studio.renderer = Studio::new(Scenery::default()).renderer;
    assert_eq!((studio.colour_from(500.0), server.requests().len()), (colour, requests));

    let elsewhere = Shot::new(&studio.swarm, Camera::look_at(DVec3::splat(900.0), DVec3::ZERO), studio.size_px);
    let drawn = studio.renderer.render(&Shot { scenery: Some(&studio.scenery), ..elsewhere });
    assert_eq!(drawn, Err(RenderError::GroundNotLoaded));
}
