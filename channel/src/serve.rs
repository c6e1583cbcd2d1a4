//! Serves a channel on a listener until it shuts down.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use crate::{
    channel::{Channel, Mode, SHUTDOWN_TIMEOUT, Shutdown},
    http,
};

/// A local channel exits after this long with no client.
const IDLE_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

impl Channel {
    /// Serves until it is stopped over HTTP, `interrupted` ends, or a day passes with no client.
    pub async fn serve(
        self: Arc<Self>,
        listener: TcpListener,
        interrupted: impl Future<Output = ()>,
    ) -> std::io::Result<()> {
        let port = listener.local_addr()?.port();
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let router = http::router(self.clone(), port).into_make_service_with_connect_info::<SocketAddr>();
        let mut shutdown = self.shutdown.subscribe();
        tokio::select! {
            failed = axum::serve(listener, router).into_future() => failed?,
            _ = shutdown.wait_for(Option::is_some) => {}
            () = self.activity.idle_for(IDLE_TIMEOUT), if matches!(self.mode, Mode::Local { .. }) => {}
            () = interrupted => {}
        }
        self.shutdown.send_modify(|shutdown| *shutdown = shutdown.or(Some(Shutdown::Restart)));
        let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, self.activity.idle_for(Duration::ZERO)).await;
        self.store.close().await;
        Ok(())
    }
}
