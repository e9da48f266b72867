//! The memory limit that a namespace's quotas demand of a pod.

use serde_json::Value;

const MIB: f64 = (1 << 20) as f64;

/// What each pod asks for, and so the lowest limit that it can have.
pub const REQUEST_MIB: u64 = 256;

/// A larger limit would only keep the quota from the namespace's other pods.
const MOST_MIB_PER_CPU: u64 = 4096;

/// Each pod's share, in MiB, of what the quotas have left. `None` if pods need no limit, or are
/// given one. `objects` are the namespace's ResourceQuotas and LimitRanges.
pub fn memory_limit(objects: &[Value], pods: u32, cpus: usize) -> Option<u64> {
    let mut ranges = objects.iter().filter_map(|it| it["spec"]["limits"].as_array()).flatten();
    if ranges.any(|range| range["default"]["memory"].is_string()) {
        return None;
    }
    let left = objects.iter().filter(|it| covers_workers(it)).filter_map(|quota| {
        let used = bytes(&quota["status"]["used"]["limits.memory"]).unwrap_or(0.0);
        Some(((bytes(&quota["spec"]["hard"]["limits.memory"])? - used) / MIB) as u64)
    });
    Some((left.min()? / u64::from(pods)).clamp(REQUEST_MIB, MOST_MIB_PER_CPU * cpus as u64))
}

/// Workers have requests, and no deadline or priority class.
fn covers_workers(quota: &Value) -> bool {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let holds = |scope: &Value| *scope == "NotBestEffort" || *scope == "NotTerminating";
    let matches = |test: &Value| match test["operator"].as_str() {
        Some("NotIn" | "DoesNotExist") => true,
        _ => holds(&test["scopeName"]),
    };
    list(&quota["spec"]["scopes"]).iter().all(holds)
        && list(&quota["spec"]["scopeSelector"]["matchExpressions"]).iter().all(matches)
}

fn bytes(quantity: &Value) -> Option<f64> {
    parse_quantity(quantity.as_str()?)
}

/// A number as Kubernetes writes it, such as `512Mi`, `2G` or `1e9`.
pub fn parse_quantity(text: &str) -> Option<f64> {
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].into_iter().zip(1..);
    let decimal = ["m", "", "k", "M", "G", "T", "P", "E"].into_iter().zip(-1..);
    let mut units = (binary.map(|(unit, power)| (unit, 1024_f64.powi(power))))
        .chain(decimal.map(|(unit, power)| (unit, 1000_f64.powi(power))));
    units
        .find_map(|(unit, size)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * size))
        .filter(|number| number.is_finite())
}
