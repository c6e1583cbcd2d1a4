//! Which user of this machine is at the other end of a loopback connection. Only Linux tells.

use std::{
    fs,
    net::{IpAddr, SocketAddr},
};

/// The id of the user whose socket at `peer` is connected to `port`.
pub fn socket_owner(peer: SocketAddr, port: u16) -> Option<u32> {
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().flat_map(fs::read_to_string);
    tables.into_iter().find_map(|table| owner_in(&table, peer, port))
}

fn owner_in(table: &str, peer: SocketAddr, port: u16) -> Option<u32> {
    const ESTABLISHED: &str = "01";
    table.lines().find_map(|row| {
        let [_, local, remote, ESTABLISHED, _, _, _, user, ..] =
            row.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let remote = address(remote).filter(|remote| remote.ip().is_loopback())?;
        (address(local)? == peer && remote.port() == port).then(|| user.parse().ok())?
    })
}

/// The kernel prints each four bytes of an address as a number in the machine's byte order.
fn address(text: &str) -> Option<SocketAddr> {
    let (host, port) = text.split_once(':')?;
    let printed = hex::decode(host).ok()?;
    let words = printed.as_chunks::<4>().0.iter();
    let bytes: Vec<u8> = words.flat_map(|word| u32::from_be_bytes(*word).to_ne_bytes()).collect();
    let ip = (<[u8; 4]>::try_from(&bytes[..]).map(IpAddr::from))
        .or_else(|_| <[u8; 16]>::try_from(&bytes[..]).map(IpAddr::from))
        .ok()?;
    Some(SocketAddr::new(ip.to_canonical(), u16::from_str_radix(port, 16).ok()?))
}

#[cfg(all(test, target_endian = "little"))]
mod tests {
    use super::*;

    #[test]
    fn only_the_live_socket_between_those_two_ends_counts() {
        let table = "sl local_address rem_address st tx_queue rx_queue tr tm->when retrnsmt uid\n\
            0: 0100007F:9000 0100007F:0050 01 0:0 0:0 0 1000 0 1\n\
            1: 0200007F:9000 0100007F:1CC7 01 0:0 0:0 0 1001 0 2\n\
            2: 0100007F:9000 0100007F:1CC7 06 0:0 0:0 0 0 0 0\n\
            3: 0000000000000000FFFF00000100007F:9000 0000000000000000FFFF00000100007F:1CC7 01 0:0 0:0 0 1002 0 3\n";
        let from = |port| SocketAddr::from(([127, 0, 0, 1], port));
        assert_eq!(owner_in(table, from(0x9000), 7367), Some(1002));
        assert_eq!(owner_in(table, from(0x9001), 7367), None);
    }
}
