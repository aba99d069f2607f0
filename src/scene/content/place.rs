use super::frames::Frames;
use crate::geodesy::Height;
use crate::job::{Warning, WarningKind};
use crate::scene::document::Site;
use crate::scene::error::Lacking;
use crate::show::{Location, Placement};

/// Where the drones stand on Earth, and how much of that is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// What the user set.
    pub site: Site,
    /// What the show or log says.
    pub location: Option<Location>,
    /// A fleet that is planned here faces north unless it is turned; a file's show may face anywhere.
    pub(super) is_planned: bool,
    pub(super) frames: Frames,
}

impl Place {
    /// Whether the positions were measured on Earth, so that site and bearing do not move them.
    pub fn is_surveyed(&self) -> bool {
        self.location.is_some_and(|location| location.surveyed)
    }

    /// Whether the user or the file gave the site. If not, it is only somewhere to stand.
    pub fn has_known_site(&self) -> bool {
        self.site.origin.is_some() || self.location.is_some()
    }

    /// Whether the user, the file or the terrain gave the height of the show's origin.
    pub fn has_known_height(&self) -> bool {
        self.frames.has_height
    }

    /// Whether the user or the file gave that height.
    pub(super) fn has_stated_height(&self) -> bool {
        let by_file = self.location.is_some_and(|location| !matches!(location.height, Height::AboveGround(_)));
        let by_user = self.site.origin.map(|origin| origin.height_m.is_some());
        if self.is_surveyed() { by_file || by_user == Some(true) } else { by_user.unwrap_or(by_file) }
    }

    /// What must be set before anything on Earth can be checked. A guess could pass a show that fails.
    pub fn lacking(&self) -> Option<Lacking> {
        let bearing_deg = self.site.bearing_deg.or(self.location.and_then(|own| own.bearing_deg));
        match self.has_known_site() {
            true => (!self.is_planned && bearing_deg.is_none()).then_some(Lacking::Bearing),
            false => Some(Lacking::Site),
        }
    }

    /// Where the show's axes stand on Earth, and the site's frame.
    pub fn placement(&self) -> Placement {
        let chosen_deg = if self.is_surveyed() { None } else { self.site.bearing_deg };
        let bearing_deg = chosen_deg.or(self.location.and_then(|own| own.bearing_deg)).unwrap_or(0.0);
        match self.frames {
            Frames { site, survey: Some(survey), .. } => Placement::new(survey, bearing_deg).seen_from(site),
            Frames { site, survey: None, .. } => Placement::new(site, bearing_deg),
        }
    }

    /// A warning, if the site moves or turns a show away from its own location.
    pub(in crate::scene) fn moved_show(&self) -> Option<Warning> {
        let own @ Location { lat_deg, lon_deg, height, bearing_deg, .. } = self.location.filter(|own| !own.surveyed)?;
        let is_moved = self.site.origin.is_some() && self.site != self.site.moved_to(own);
        let is_turned = self.site.bearing_deg.zip(bearing_deg).is_some_and(|(set, own)| (set - own) % 360.0 != 0.0);
        let bearing = bearing_deg.map(|deg| format!(", bearing {deg}°")).unwrap_or_default();
        let what = match (is_moved, is_turned) {
            (true, true) => "site and bearing",
            (true, false) => "site",
            (false, true) => "bearing",
            (false, false) => return None,
        };
        Some(WarningKind::Changed.of(format!(
            "the file's own location ({lat_deg}, {lon_deg}, {height}{bearing}) is replaced by the {what} that you set"
        )))
    }
}
