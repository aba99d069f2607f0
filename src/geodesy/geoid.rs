use super::Geodetic;

/// Rows from the south pole, each of little-endian centimetres from 180 W: see scripts/make_geoid.py.
static EGM96: &[u8; ROWS * COLUMNS * 2] = include_bytes!("../../assets/egm96.bin");
const ROWS: usize = 721;
const COLUMNS: usize = 1440;
const STEP_DEG: f64 = 0.25;

/// How far sea level (the EGM96 geoid) lies above the ellipsoid.
pub fn geoid_height_m(lat_deg: f64, lon_deg: f64) -> f64 {
    GeoidCell::empty().height_m(lat_deg.clamp(-90.0, 90.0), (lon_deg + 180.0).rem_euclid(360.0) - 180.0)
}

impl Geodetic {
    pub(crate) fn above_sea_m(self) -> f64 {
        self.height_m - geoid_height_m(self.lat_deg, self.lon_deg)
    }
}

/// The cell of the grid that was last looked at. It is 28 km wide, so the next place is most likely in it too.
pub(crate) struct GeoidCell {
    south_deg: f64,
    west_deg: f64,
    /// The southern corners and the northern, each from west to east.
    corners_m: [[f64; 2]; 2],
}

impl GeoidCell {
    pub fn empty() -> Self {
        Self { south_deg: f64::NAN, west_deg: f64::NAN, corners_m: [[0.0; 2]; 2] }
    }

    /// As [`geoid_height_m`], for angles that are in range.
    #[inline]
    pub fn height_m(&mut self, lat_deg: f64, lon_deg: f64) -> f64 {
        let shares = |cell: &Self| ((lat_deg - cell.south_deg) / STEP_DEG, (lon_deg - cell.west_deg) / STEP_DEG);
        if !matches!(shares(self), (0.0..=1.0, 0.0..=1.0)) {
            *self = Self::around(lat_deg, lon_deg);
        }
        let (north, east) = shares(self);
        let mix = |[from, to]: [f64; 2], share: f64| from + (to - from) * share;
        mix([mix(self.corners_m[0], east), mix(self.corners_m[1], east)], north)
    }

    #[inline]
    fn around(lat_deg: f64, lon_deg: f64) -> Self {
        let row = (((lat_deg + 90.0) / STEP_DEG) as usize).min(ROWS - 2);
        let column = (((lon_deg + 180.0) / STEP_DEG) as usize).min(COLUMNS - 1);
        let node_m = |row: usize, column: usize| {
            f64::from(i16::from_le_bytes(EGM96.as_chunks().0[row * COLUMNS + column % COLUMNS])) / 100.0
        };
        Self {
            south_deg: row as f64 * STEP_DEG - 90.0,
            west_deg: column as f64 * STEP_DEG - 180.0,
            corners_m: [row, row + 1].map(|row| [node_m(row, column), node_m(row, column + 1)]),
        }
    }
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
