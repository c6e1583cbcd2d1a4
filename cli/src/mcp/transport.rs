//! Standard input and output, watched: only here is it known whether a result really went out.

use std::{io, pin::Pin, sync::Arc};

use planseat_plan::limits;
use rmcp::{
    RoleServer,
    model::{ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, ServerJsonRpcMessage},
    transport::{Transport, async_rw::AsyncRwTransport},
};
use tokio::io::{Stdin, Stdout, stdin, stdout};

use super::outbox::Outbox;

pub struct Stdio {
    lines: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    outbox: Arc<Outbox>,
    /// Counts as the end of the input.
    interrupted: Pin<Box<dyn Future<Output = ()> + Send>>,
}

impl Stdio {
    pub fn new(outbox: Arc<Outbox>, interrupted: impl Future<Output = ()> + Send + 'static) -> Self {
        let lines =
            AsyncRwTransport::new_server(stdin(), stdout()).with_max_line_length(limits::TRANSPORT_BYTES);
        Self { lines, outbox, interrupted: Box::pin(interrupted) }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let call =
            if let JsonRpcMessage::Response(response) = &message { Some(response.id.clone()) } else { None };
        let (outbox, write) = (self.outbox.clone(), self.lines.send(message));
        async move {
            match call {
                Some(call) => outbox.send(call, write).await,
                None => write.await,
            }
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.outbox.is_closed() {
            return None;
        }
        let message = tokio::select! {
            message = self.lines.receive() => message,
            () = &mut self.interrupted => None,
        };
        match &message {
            Some(JsonRpcMessage::Notification(sent)) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification {
                    cancelled.params.request_id.iter().for_each(|call| self.outbox.cancel(call));
                }
            }
            Some(JsonRpcMessage::Request(sent))
                if matches!(sent.request, ClientRequest::CallToolRequest(_)) =>
            {
                self.outbox.forget_sent();
            }
            Some(_) => {}
            None => self.outbox.close(),
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        self.lines.close().await
    }
}
