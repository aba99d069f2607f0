//! A renderer with a swarm and scenery, for small pictures under an overhead sun.

use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::geodesy::{Geodetic, SiteFrame};

use geoswarm::render::{Quality, Renderer, Scenery, Shot};
use geoswarm::swarm::Swarm;
use geoswarm::tiles::{GroundView, Loading};
use glam::{DVec3, UVec2};
use image::RgbaImage;

pub struct Studio {
    pub renderer: Renderer,
    pub swarm: Swarm,
    pub scenery: Scenery,
    pub size_px: UVec2,
    pub loading: Loading,
}

impl Studio {
    pub fn new(scenery: Scenery) -> Self {
        let mut renderer = Renderer::new(&crate::gpu());
        renderer.settings.quality = Quality::Fast;
        let swarm = Swarm::with_builtin_drone(SiteFrame::new(Geodetic::default()));
        Self { renderer, swarm, scenery, size_px: UVec2::new(321, 181), loading: Loading::Wait(Default::default()) }
    }

    pub fn move_to(&mut self, lat_deg: f64, lon_deg: f64, height_m: f64) {
        self.swarm.set_site(SiteFrame::new(Geodetic::new(lat_deg, lon_deg, height_m).unwrap()));
    }

    pub fn picture(&mut self, eye: DVec3, target: DVec3) -> RgbaImage {
        let shot = Shot::new(&self.swarm, Camera::look_at(eye, target), self.size_px);
        self.scenery.ground.load(&GroundView::new(self.swarm.site(), shot.camera, self.size_px), &self.loading);
        self.renderer.render(&Shot { scenery: Some(&self.scenery), to_sun: DVec3::Z, ..shot }).unwrap();
        self.renderer.read_picture().unwrap().wait().unwrap()
    }

    /// The colour of the site's origin from straight above.
    pub fn colour_from(&mut self, height_m: f64) -> [u8; 3] {
        let [r, g, b, _] = self.picture(DVec3::Z * height_m, DVec3::ZERO)[(self.size_px / 2).into()].0;
        [r, g, b]
    }

    /// Whether a click on a drone at `position` picks it.
    pub fn can_pick(&mut self, position: DVec3, eye: DVec3) -> bool {
        let ids = self.swarm.add_many(&[Drone::at(position)]).unwrap();
        self.picture(eye, position);
        let picked = self.renderer.pick(self.size_px / 2, 6).unwrap().wait().unwrap();
        self.swarm.remove_many(&ids).unwrap();
        picked == Some(ids[0])
    }
}
