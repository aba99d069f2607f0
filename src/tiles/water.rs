//! Terrain tiles often hold the bed of a sea or lake, but drones meet its surface.

use std::ops::Range;

/// Latitudes and longitudes that hold no open sea, and the lowest land or water surface there, in metres above
/// sea level. The first that holds a place counts.
const BASINS: [(Range<f64>, Range<f64>, f32); 19] = [
    (30.3..32.68, 35.1..35.8, -430.0),   // Dead Sea
    (32.68..33.0, 35.45..35.7, -209.0),  // Sea of Galilee
    (11.6..11.75, 42.33..42.47, -155.0), // Lake Assal
    (42.3..43.1, 88.3..90.2, -154.0),    // Turpan
    (28.5..30.6, 25.0..29.3, -133.0),    // Qattara and Siwa
    (13.0..14.5, 40.0..40.7, -120.0),    // Danakil
    (35.8..36.9, -117.3..-116.5, -86.0), // Death Valley
    (32.4..33.8, -116.4..-115.2, -69.0), // Salton Sea
    (29.0..29.6, 30.2..31.0, -43.0),     // Faiyum
    (33.7..34.6, 5.8..7.2, -40.0),       // Chott Melrhir
    (36.3..50.5, 45.0..55.5, -27.0),     // Caspian Sea
    (-29.6..-27.7, 136.6..138.0, -9.0),  // Lake Eyre
    (51.95..52.35, 4.55..4.98, -7.0),    // Holland's polders
    (43.15..44.3, -79.9..-76.0, 75.0),   // Lake Ontario
    (41.35..42.9, -83.5..-78.85, 174.0), // Lake Erie
    (41.6..46.4, -88.1..-84.7, 176.0),   // Lake Michigan
    (43.0..46.4, -84.7..-81.0, 176.0),   // Lake Huron
    (44.45..46.0, -81.0..-79.6, 176.0),  // Georgian Bay
    (46.4..49.05, -92.3..-84.35, 183.0), // Lake Superior
];

/// Raises what is under water to its surface, in a row of heights at one latitude.
pub(super) fn flood(row: &mut [f32], lat_deg: f64, lons_deg: &[f64]) {
    let basins: Vec<_> = BASINS.iter().filter(|(lats, ..)| lats.contains(&lat_deg)).collect();
    for (height_m, lon_deg) in row.iter_mut().zip(lons_deg) {
        let basin = basins.iter().find(|(_, lons, _)| lons.contains(lon_deg));
        let surface_m = basin.map_or(0.0, |basin| basin.2);
        // Unlike `max`, this leaves a pixel without data as it is.
        if *height_m < surface_m {
            *height_m = surface_m;
        }
    }
}
