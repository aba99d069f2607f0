//! Writing what a scene shows as a show file.

use std::path::Path;
use std::sync::Arc;

use super::{Content, SceneError};
use crate::files::Inputs;
use crate::formats;
use crate::geodesy::{Geodetic, Height};
use crate::job::Progress;
use crate::safety::Kind;
use crate::show::Location;

impl Content {
    /// Writes the [show](Content::to_show) as `.skyc` or zipped CSV, whole or not at all, with as much of its site as
    /// is known. Returns warnings: what the file has lost, and which limits and zones the show breaks.
    pub fn export(&self, path: &Path, progress: &Progress) -> Result<Vec<String>, SceneError> {
        Inputs::from_iter(self.document.inputs())
            .check_output(path)
            .map_err(|error| SceneError::in_file(path, error))?;
        let (mut show, site) = (self.to_show(progress)?, self.document.site);
        let mut warnings = self.own_violations(&show, progress)?;
        if site.bearing_deg.is_some() && !self.has_known_site() {
            warnings.push("the bearing is not written, as there is no site".into());
        }
        let is_moved = self.has_known_site() && (site.origin.is_some() || site.bearing_deg.is_some());
        let mut placement = is_moved.then(|| self.placement());
        // Sea level, which stands in for a height that nobody gave, must not be passed on as a fact.
        if let Some(placement) = placement.take_if(|_| !self.has_known_height()) {
            let (Geodetic { lat_deg, lon_deg, .. }, height) = (placement.site().origin(), Height::AboveGround(0.0));
            let location =
                Location { lat_deg, lon_deg, height, bearing_deg: Some(placement.bearing_deg()), surveyed: false };
            Arc::make_mut(&mut show).location = Some(location);
        }
        let mut warnings = [formats::save(&show, placement.as_ref(), path, progress)?.warnings, warnings].concat();
        let is_too_high = warnings.iter().any(|warning| warning.contains(&format!(": {}: ", Kind::Altitude.label())));
        warnings.extend(self.hint(Kind::Altitude).filter(|_| is_too_high).map(String::from));
        Ok(warnings)
    }

    fn has_known_height(&self) -> bool {
        let by_file = self.location().is_some_and(|location| !matches!(location.height, Height::AboveGround(_)));
        self.is_surveyed() || self.document.site.origin.map_or(by_file, |origin| origin.height_m.is_some())
    }
}
