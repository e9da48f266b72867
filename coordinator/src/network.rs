//! Where a coordinator listens, and the addresses that it puts on the ticket.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use tokio::net::{TcpListener, TcpSocket};
use tonic::transport::Uri;

use crate::{Error, Result};

/// Room for a whole cluster's workers to knock at once after a restart.
const BACKLOG: u32 = 4096;

/// Where a coordinator listens, and where it tells workers to find it.
pub struct Network {
    /// Port 0 stands for the port that the study had before, or else any.
    listen: SocketAddr,
    advertise: Vec<Address>,
}

/// A host as it stands in a URL, and a port if one was given.
#[derive(Debug, PartialEq)]
struct Address {
    host: String,
    port: Option<u16>,
}

impl Address {
    fn parse(text: &str) -> Result<Self> {
        if let Ok(ip) = text.parse::<Ipv6Addr>() {
            return Ok(Self { host: format!("[{ip}]"), port: None });
        }
        let uri = format!("https://{text}").parse::<Uri>().ok();
        let parts = uri.as_ref().and_then(|uri| Some((uri.host()?, uri.port_u16())));
        let address = parts.map(|(host, port)| Self { host: host.to_owned(), port });
        // What does not spell back the same had a path, a user or a port out of range in it. A bare
        // number would be taken for an IPv4 address, where a port was meant.
        let is_whole =
            |it: &Self| it.port.map_or(it.host.clone(), |port| it.with_port(port)) == text;
        let is_host = |it: &Self| !it.host.bytes().all(|byte| byte.is_ascii_digit());
        address.filter(is_whole).filter(is_host).ok_or_else(|| Error::BadAddress(text.to_owned()))
    }

    fn with_port(&self, default: u16) -> String {
        format!("{}:{}", self.host, self.port.filter(|port| *port != 0).unwrap_or(default))
    }
}

impl Network {
    /// Each address is a host or `host:port`. Without `listen`, only this machine can connect.
    pub fn new(listen: Option<&str>, advertise: &[String]) -> Result<Self> {
        let listen = match listen {
            None => SocketAddr::from((Ipv4Addr::LOCALHOST, 0)),
            Some(text) => {
                let found = Address::parse(text)?.with_port(0).to_socket_addrs();
                let mut found =
                    found.map_err(|cause| Error::Listen { address: text.into(), source: cause })?;
                found.next().ok_or_else(|| Error::BadAddress(text.to_owned()))?
            }
        };
        let advertise = advertise.iter().map(|text| Address::parse(text)).collect::<Result<_>>()?;
        Ok(Self { listen, advertise })
    }

    pub(crate) fn bind(&self, earlier_port: u16) -> Result<TcpListener> {
        let bind = |port| {
            let socket =
                if self.listen.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            #[cfg(unix)]
            socket.set_reuseaddr(true)?;
            socket.bind(SocketAddr::new(self.listen.ip(), port))?;
            socket.listen(BACKLOG)
        };
        let listener = match self.listen.port() {
            0 => bind(earlier_port).or_else(|cause| match cause.kind() {
                ErrorKind::AddrInUse => {
                    tracing::warn!(
                        "port {earlier_port} is taken, so copies of the old ticket are stale"
                    );
                    bind(0)
                }
                _ => Err(cause),
            }),
            port => bind(port),
        };
        listener.map_err(|cause| Error::Listen { address: self.listen.to_string(), source: cause })
    }

    /// How this machine reaches the coordinator.
    pub(crate) fn local_address(&self, port: u16) -> String {
        let ip = match self.listen.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        SocketAddr::new(ip, port).to_string()
    }

    /// Every address that may lead a worker here.
    pub(crate) fn addresses(&self, port: u16) -> Vec<String> {
        if !self.advertise.is_empty() {
            return self.advertise.iter().map(|address| address.with_port(port)).collect();
        }
        if !self.listen.ip().is_unspecified() {
            return vec![self.local_address(port)];
        }
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
        let routable = interfaces.filter(|it| !it.is_loopback() && !it.is_link_local());
        let served = routable.map(|it| it.ip()).filter(|ip| self.listen.is_ipv6() || ip.is_ipv4());
        let mut addresses: Vec<_> =
            served.map(|ip| SocketAddr::new(ip, port).to_string()).collect();
        if addresses.is_empty() {
            addresses.push(self.local_address(port));
        }
        let name = gethostname::gethostname();
        addresses.extend(Address::parse(&name.to_string_lossy()).map(|name| name.with_port(port)));
        addresses
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advertised_addresses_take_the_real_port_unless_they_have_their_own() {
        let given =
            ["lab-1.example", "lab:9", "::1", "[::1]", "[::1]:9", "127.0.0.2"].map(String::from);
        assert_eq!(
            Network::new(None, &given).unwrap().addresses(7),
            ["lab-1.example:7", "lab:9", "[::1]:7", "[::1]:7", "[::1]:9", "127.0.0.2:7"]
        );
    }

    #[test]
    fn what_is_not_an_address_is_refused() {
        for text in
            ["", "7070", ":7070", "lab:99999", "lab:x", "a b", "me@lab", "lab/x", "https://lab"]
        {
            assert!(Address::parse(text).is_err(), "{text}");
        }
    }
}
