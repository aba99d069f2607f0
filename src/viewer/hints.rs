//! Says where the panel has the settings that a message points to.

use std::fmt::Display;

use crate::job::Setting;

pub(super) fn hinted(text: impl Display, settings: &[Setting]) -> String {
    let mut places: Vec<_> = settings.iter().filter_map(|&setting| place_of(setting)).collect();
    places.dedup();
    if places.is_empty() { text.to_string() } else { format!("{text} (see {})", places.join("; ")) }
}

fn place_of(setting: Setting) -> Option<&'static str> {
    use Setting::*;
    Some(match setting {
        // Its button is over the view.
        AllowNetwork => return None,
        Origin | Bearing | Terrain | Buildings => "Site",
        Fence | KeepOut => "Safety > Zones",
        MaxAltitude => "Safety > Limits",
        ShapeSize | TextPlane => "Show > Storyboard",
        TimeUnit | LengthUnit | AngleUnit | LogDatum | LogAxes | MaxGap | SharedClock => "Show > How logs are read",
        TimeColumn | TimeFormat | IdColumn | LatColumn | LonColumn | AltColumn | XColumn | YColumn | ZColumn => {
            "Show > How logs are read > Columns"
        }
    })
}
