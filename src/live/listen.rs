use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::LiveError;

/// UDP ports to listen on. Parses from `14550`, `14550-14559`, `0.0.0.0:14550` or `[::1]:14550`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listen {
    /// Loopback, unless the text names another.
    pub address: IpAddr,
    /// Port 0 lets the system choose one.
    pub ports: RangeInclusive<u16>,
}

impl Listen {
    pub(super) fn addresses(&self) -> impl Iterator<Item = SocketAddr> + '_ {
        self.ports.clone().map(|port| SocketAddr::new(self.address, port))
    }
}

impl FromStr for Listen {
    type Err = LiveError;

    fn from_str(text: &str) -> Result<Self, LiveError> {
        let parse = || {
            let (address, ports) = text.trim().rsplit_once(':').unwrap_or(("", text.trim()));
            let address = match address {
                "" | "localhost" => Ipv4Addr::LOCALHOST.into(),
                address => {
                    address.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(address).parse().ok()?
                }
            };
            let (first, last) = ports.split_once('-').unwrap_or((ports, ports));
            Some(Self { address, ports: first.parse().ok()?..=last.parse().ok()? })
        };
        parse().filter(|listen| !listen.ports.is_empty()).ok_or_else(|| LiveError::Address(text.to_owned()))
    }
}
