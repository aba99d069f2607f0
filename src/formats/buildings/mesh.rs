use geo::{MapCoords, Orient, TriangulateEarcut, orient::Direction};
use glam::DVec3;

use super::{Building, Buildings};
use crate::geodesy::{Geodetic, SiteFrame, geoid_height_m};
use crate::job::{Cancelled, Progress};
use crate::tiles::{Terrain, TileError};

/// Walls go this far into the ground, which is drawn coarser from afar.
const FOUNDATION_M: f64 = 3.0;

wgsl_struct! {
    /// A corner of a wall or a roof.
    #[derive(Debug, PartialEq)]
    pub struct BuildingVertex {
        /// In the mesh's frame.
        pub position: [f32; 3],
        /// The outward direction, times 127; then the metres above the building's ground, up to 127.
        pub normal_and_height: [i8; 4],
    }
}

/// Buildings as triangles, counter-clockwise from outside.
#[derive(Clone, Debug)]
pub struct BuildingMesh {
    /// A frame on the ellipsoid, at the first building.
    pub frame: SiteFrame,
    /// Whether heights include the terrain's. If not, buildings stand on the ellipsoid, and are
    /// drawn raised to the site's level.
    pub on_terrain: bool,
    /// Whom to credit beside the picture.
    pub credit: Option<String>,
    /// The corners.
    pub vertices: Vec<BuildingVertex>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
}

/// Why buildings could not be stood on the ground.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MeshError {
    /// The terrain under a building could not be read.
    #[error(transparent)]
    Terrain(#[from] TileError),
    /// The work was stopped.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl BuildingMesh {
    /// Extrudes the footprints, blocking while terrain is read. Make it again when the terrain changes.
    pub fn new(buildings: &Buildings, terrain: Option<&Terrain>, progress: &Progress) -> Result<Self, MeshError> {
        let frame = SiteFrame::new(buildings.list.first().map_or_else(Geodetic::default, first_corner));
        let credit = buildings.credit.clone();
        let mut mesh = Self { frame, on_terrain: terrain.is_some(), credit, vertices: Vec::new(), indices: Vec::new() };
        progress.begin("Raising buildings", buildings.list.len() as u64);
        for building in &buildings.list {
            let mut foot = first_corner(building);
            if let Some(terrain) = terrain {
                foot.height_m = building.ground_above_sea_m(terrain)? + geoid_height_m(foot.lat_deg, foot.lon_deg);
            }
            mesh.add(building, SiteFrame::new(foot));
            progress.advance(1)?;
        }
        Ok(mesh)
    }

    /// `own` is at the building's foot, so that it is upright wherever it stands.
    fn add(&mut self, building: &Building, own: SiteFrame) {
        let turn = self.frame.ecef_from_enu_axes().transpose() * own.ecef_from_enu_axes();
        let foot = self.frame.enu_from_geodetic(own.origin());
        let vertex = |x: f64, y: f64, z: f64, normal: DVec3| BuildingVertex {
            position: (foot + turn * DVec3::new(x, y, z)).as_vec3().to_array(),
            normal_and_height: (turn * normal * 127.0).extend(z).to_array().map(|value| value.round() as i8),
        };
        let is_raised = building.min_height_m > 0.0;
        let (bottom, top) = (if is_raised { building.min_height_m } else { -FOUNDATION_M }, building.height_m);
        let in_metres = building.footprint.map_coords(|corner| {
            let enu = own.enu_from_geodetic(Geodetic { lat_deg: corner.y, lon_deg: corner.x, ..own.origin() });
            geo::Coord { x: enu.x, y: enu.y }
        });
        for polygon in in_metres.orient(Direction::Default) {
            for wall in std::iter::once(polygon.exterior()).chain(polygon.interiors()).flat_map(geo::LineString::lines)
            {
                let Some(normal) = DVec3::new(wall.dy(), -wall.dx(), 0.0).try_normalize() else { continue };
                let corners = [(wall.start, bottom), (wall.end, bottom), (wall.end, top), (wall.start, top)];
                self.extend(corners.map(|(at, z)| vertex(at.x, at.y, z, normal)), [0, 1, 2, 0, 2, 3]);
            }
            let flat = polygon.earcut_triangulation();
            let corners = |z, normal| flat.vertices.iter().map(move |&[x, y]| vertex(x, y, z, normal));
            self.extend(corners(top, DVec3::Z), flat.triangle_indices.iter().copied());
            if is_raised {
                self.extend(corners(bottom, -DVec3::Z), flat.triangle_indices.iter().rev().copied());
            }
        }
    }

    fn extend(&mut self, vertices: impl IntoIterator<Item = BuildingVertex>, indices: impl IntoIterator<Item = usize>) {
        self.indices.extend(indices.into_iter().map(|index| (self.vertices.len() + index) as u32));
        self.vertices.extend(vertices);
    }
}

fn first_corner(building: &Building) -> Geodetic {
    let corner = building.footprint.iter().flat_map(|polygon| polygon.exterior()).next();
    corner.map_or_else(Geodetic::default, |corner| Geodetic { lat_deg: corner.y, lon_deg: corner.x, height_m: 0.0 })
}
