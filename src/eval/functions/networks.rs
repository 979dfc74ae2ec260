//! The `cidr…` functions.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::arguments::{count, exact, number};
use super::{Outcome, Stop};
use crate::eval::Value;
use crate::eval::numbers::is_exact;

pub(super) fn cidrhost(prefix: &Value, host: &Value) -> Outcome {
    let network = network(prefix)?;
    let host = whole_number(host)?;
    let (first, last) = bounds(network);
    // A negative number counts from the end.
    let address = if host < 0 {
        last.checked_add_signed((host + 1).into())
    } else {
        first.checked_add_signed(host.into())
    };
    let address = address
        .filter(|address| (first..=last).contains(address))
        .ok_or(Stop::Failed)?;
    Ok(Value::text(address_in(network, address).to_string()))
}

pub(super) fn cidrnetmask(prefix: &Value) -> Outcome {
    match network(prefix)? {
        IpNet::V4(network) => Ok(Value::text(network.netmask().to_string())),
        IpNet::V6(_) => Err(Stop::Failed),
    }
}

pub(super) fn cidrsubnet(prefix: &Value, new_bits: &Value, position: &Value) -> Outcome {
    let network = network(prefix)?;
    let (Ok(new_bits), Ok(position)) = (
        usize::try_from(whole_number(new_bits)?),
        u128::try_from(whole_number(position)?),
    ) else {
        return Err(Stop::Unsupported);
    };
    let offset = position.checked_mul(subnet_size(network, new_bits)?);
    subnet(network, new_bits, offset.ok_or(Stop::Failed)?)
}

pub(super) fn cidrsubnets(arguments: &[Value]) -> Outcome {
    let [prefix, all_new_bits @ ..] = arguments else {
        return Err(Stop::Unsupported);
    };
    let network = network(prefix)?;
    let mut subnets = Vec::new();
    let mut free: u128 = 0;
    for new_bits in all_new_bits {
        let new_bits = count(new_bits)?;
        if new_bits == 0 {
            return Err(Stop::Failed);
        }
        let size = subnet_size(network, new_bits)?;
        let offset = free.checked_next_multiple_of(size).ok_or(Stop::Failed)?;
        subnets.push(subnet(network, new_bits, offset)?);
        free = offset.saturating_add(size);
    }
    Ok(Value::list(subnets))
}

pub(super) fn cidrcontains(prefix: &Value, contained: &Value) -> Outcome {
    let outer = network(prefix)?;
    let inner = match exact(contained)?.parse::<IpAddr>() {
        Ok(address) => IpNet::from(address),
        Err(_) => network(contained)?,
    };
    if outer.max_prefix_len() != inner.max_prefix_len() {
        return Err(Stop::Failed);
    }
    Ok(Value::Bool(outer.contains(&inner)))
}

fn network(prefix: &Value) -> Outcome<IpNet> {
    let prefix = exact(prefix)?;
    let has_leading_zero = |part: &str| part.len() > 1 && part.starts_with('0');
    match prefix.parse::<IpNet>() {
        // Terraform treats an IPv4 address that is written as IPv6 as a mixture of the two.
        Ok(IpNet::V6(network)) if network.addr().to_ipv4_mapped().is_some() => {
            Err(Stop::Unsupported)
        }
        Ok(network) => Ok(network),
        Err(_) if prefix.split(['.', ':', '/']).any(has_leading_zero) => Err(Stop::Unsupported),
        Err(_) => Err(Stop::Failed),
    }
}

fn whole_number(value: &Value) -> Outcome<i64> {
    let number = number(value)?;
    if number.fract() != 0.0 || !is_exact(number) {
        return Err(Stop::Unsupported);
    }
    Ok(number as i64)
}

/// The first and last addresses.
fn bounds(network: IpNet) -> (u128, u128) {
    match network {
        IpNet::V4(network) => (
            network.network().to_bits().into(),
            network.broadcast().to_bits().into(),
        ),
        IpNet::V6(network) => (network.network().to_bits(), network.broadcast().to_bits()),
    }
}

fn address_in(network: IpNet, address: u128) -> IpAddr {
    match network {
        IpNet::V4(_) => Ipv4Addr::from_bits(address as u32).into(),
        IpNet::V6(_) => Ipv6Addr::from_bits(address).into(),
    }
}

/// How many addresses a subnet has whose prefix is `new_bits` longer.
fn subnet_size(network: IpNet, new_bits: usize) -> Outcome<u128> {
    let host_bits = usize::from(network.max_prefix_len() - network.prefix_len());
    let host_bits = host_bits.checked_sub(new_bits).ok_or(Stop::Failed)?;
    1_u128
        .checked_shl(host_bits as u32)
        .ok_or(Stop::Unsupported)
}

/// The subnet that starts `offset` addresses into `network`.
fn subnet(network: IpNet, new_bits: usize, offset: u128) -> Outcome {
    let (first, last) = bounds(network);
    if offset > last - first {
        return Err(Stop::Failed);
    }
    let address = address_in(network, first + offset);
    let length = usize::from(network.prefix_len()) + new_bits;
    Ok(Value::text(format!("{address}/{length}")))
}
