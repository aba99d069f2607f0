//! Places, map tiles, terrain and buildings.

mod place;
