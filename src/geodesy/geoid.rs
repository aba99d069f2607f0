/// Rows from the south pole, each of little-endian centimetres from 180 W: see scripts/make_geoid.py.
static EGM96: &[u8; ROWS * COLUMNS * 2] = include_bytes!("../../assets/egm96.bin");
const ROWS: usize = 721;
const COLUMNS: usize = 1440;
const STEP_DEG: f64 = 0.25;

/// How far sea level (the EGM96 geoid) lies above the ellipsoid.
pub fn geoid_height_m(lat_deg: f64, lon_deg: f64) -> f64 {
    let y = (lat_deg.clamp(-90.0, 90.0) + 90.0) / STEP_DEG;
    let x = (lon_deg + 180.0).rem_euclid(360.0) / STEP_DEG;
    let node = |row: usize, column: usize| {
        let at = 2 * (row.min(ROWS - 1) * COLUMNS + column % COLUMNS);
        f64::from(i16::from_le_bytes([EGM96[at], EGM96[at + 1]])) / 100.0
    };
    let along = |row| node(row, x as usize) * (1.0 - x.fract()) + node(row, x as usize + 1) * x.fract();
    along(y as usize) * (1.0 - y.fract()) + along(y as usize + 1) * y.fract()
}

/// Metres of height, with what they are measured from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Height {
    /// Above the terrain, or above sea level where no terrain is known.
    AboveGround(f64),
    /// Above the EGM96 geoid, as on maps, in MAVLink and in `.skyc` files.
    AboveSeaLevel(f64),
    /// Above the WGS84 ellipsoid, as in CZML.
    AboveEllipsoid(f64),
}

impl Height {
    /// This height above the ellipsoid, at a place whose ground is `ground_above_sea_m` high.
    pub fn above_ellipsoid_m(self, lat_deg: f64, lon_deg: f64, ground_above_sea_m: f64) -> f64 {
        match self {
            Self::AboveGround(m) => m + ground_above_sea_m + geoid_height_m(lat_deg, lon_deg),
            Self::AboveSeaLevel(m) => m + geoid_height_m(lat_deg, lon_deg),
            Self::AboveEllipsoid(m) => m,
        }
    }
}

impl std::fmt::Display for Height {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::AboveGround(m) => write!(f, "{m:.1} m above ground"),
            Self::AboveSeaLevel(m) => write!(f, "{m:.1} m above sea level"),
            Self::AboveEllipsoid(m) => write!(f, "{m:.1} m above the ellipsoid"),
        }
    }
}
