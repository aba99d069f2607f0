//! Every integration test, in one binary so that it is linked once.

mod earth;
mod formation;
mod geodesy;
mod logs;
mod model;
mod shows;

use std::path::PathBuf;

/// A file of the test data, which is not part of the repository. Tests that call this are `#[ignore]`d.
fn data(relative: &str) -> PathBuf {
    let folder = std::env::var_os("GEOSWARM_DATA").expect("set GEOSWARM_DATA to the test data's folder");
    let path = PathBuf::from(folder).join(relative);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
