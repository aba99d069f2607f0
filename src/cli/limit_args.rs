//! The options that set limits.

use clap::Args;

use crate::show::StatedLimits;

#[derive(Args)]
pub(super) struct LimitArgs {
    /// Least distance between two drones [default: 3]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    min_distance: Option<f64>,
    /// Least distance between two drones that take off or land [default: 0.3]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    contact: Option<f64>,
    /// Height under which a drone above its pad is taking off or landing [default: 2.5]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    min_nav_altitude: Option<f64>,
    /// Distance to keep from every fence, keep-out zone and building [default: 0]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    margin: Option<f64>,
    /// Greatest height above the site [default: 150]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    max_altitude: Option<f64>,
    /// Greatest horizontal speed [default: 10]
    #[arg(long, value_name = "M/S", allow_negative_numbers = true)]
    max_speed_xy: Option<f64>,
    /// Fastest climb [default: 2]
    #[arg(long, value_name = "M/S", allow_negative_numbers = true)]
    max_speed_up: Option<f64>,
    /// Fastest descent [default: 2]
    #[arg(long, value_name = "M/S", allow_negative_numbers = true)]
    max_speed_down: Option<f64>,
    /// Greatest horizontal acceleration [default: 4]
    #[arg(long, value_name = "M/S2", allow_negative_numbers = true)]
    max_acceleration_xy: Option<f64>,
    /// Greatest vertical acceleration [default: 4]
    #[arg(long, value_name = "M/S2", allow_negative_numbers = true)]
    max_acceleration_z: Option<f64>,
    /// Greatest upward acceleration [default: the vertical one]
    #[arg(long, value_name = "M/S2", allow_negative_numbers = true)]
    max_acceleration_up: Option<f64>,
    /// Fastest turn [default: 30]
    #[arg(long, value_name = "DEG/S", allow_negative_numbers = true)]
    max_yaw_rate: Option<f64>,
}

impl LimitArgs {
    pub fn stated(&self) -> StatedLimits {
        StatedLimits {
            min_distance_m: self.min_distance,
            contact_m: self.contact,
            min_nav_altitude_m: self.min_nav_altitude,
            margin_m: self.margin,
            max_altitude_m: self.max_altitude,
            max_speed_xy: self.max_speed_xy,
            max_speed_up: self.max_speed_up,
            max_speed_down: self.max_speed_down,
            max_acceleration_xy: self.max_acceleration_xy,
            max_acceleration_z: self.max_acceleration_z,
            max_acceleration_up: self.max_acceleration_up,
            max_yaw_rate: self.max_yaw_rate,
        }
    }
}
