//! What an operator watches. Nothing here names a plan or a person.

use std::sync::LazyLock;

use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

pub static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    sockets: Gauge::default(),
    open_plans: Gauge::default(),
    other_nodes: Gauge::default(),
    failed_tokens: Counter::default(),
    responses: Family::default(),
    commit_seconds: Histogram::new(exponential_buckets(0.000_125, 2.0, 16)),
    appends: Counter::default(),
    lost_races: Counter::default(),
    failed_commits: Counter::default(),
});

pub struct Metrics {
    pub sockets: Gauge,
    pub open_plans: Gauge,
    pub other_nodes: Gauge,
    pub failed_tokens: Counter,
    pub responses: Family<[(&'static str, u16); 1], Counter>,
    pub commit_seconds: Histogram,
    pub appends: Counter,
    pub lost_races: Counter,
    pub failed_commits: Counter,
}

/// Counts in a gauge for as long as it lives.
pub struct GaugeGuard(&'static Gauge);

impl GaugeGuard {
    pub fn new(gauge: &'static Gauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for GaugeGuard {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl Metrics {
    /// In the OpenMetrics text format, which Prometheus reads.
    pub fn text(&self) -> String {
        let mut all = Registry::with_prefix("planseat");
        all.register("sockets", "Pages and seats joined to this node", self.sockets.clone());
        all.register("open_plans", "Plans in this node's memory", self.open_plans.clone());
        all.register("other_nodes", "Nodes that this one hears", self.other_nodes.clone());
        all.register("failed_tokens", "Attempts with a wrong token or link", self.failed_tokens.clone());
        all.register("responses", "HTTP responses, by status", self.responses.clone());
        all.register("commit_seconds", "How long group commits take", self.commit_seconds.clone());
        all.register("appends", "Appends to plans' logs", self.appends.clone());
        all.register("lost_races", "Appends that another node beat", self.lost_races.clone());
        all.register("failed_commits", "Commits that the store did not confirm", self.failed_commits.clone());
        let mut text = String::new();
        let _ = prometheus_client::encoding::text::encode(&mut text, &all);
        text
    }
}
