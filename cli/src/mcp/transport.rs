//! Standard input and output, watched: only here is it known whether a result really went out.

use std::{io, pin::Pin, sync::Arc};

use planseat_plan::limits;
use rmcp::{
    RoleServer,
    model::{
        CallToolResult, ClientJsonRpcMessage, ClientNotification, ClientRequest, ErrorData, JsonRpcMessage,
        ServerJsonRpcMessage, ServerResult,
    },
    transport::{Transport, async_rw::AsyncRwTransport},
};
use serde_json::json;
use tokio::{
    io::{AsyncRead, Stdout, stdout},
    sync::mpsc,
};

use super::{
    input::{Refused, checked_stdin},
    outbox::Outbox,
    tool::Reply,
};

pub struct Stdio {
    lines: AsyncRwTransport<RoleServer, Box<dyn AsyncRead + Send + Unpin>, Stdout>,
    refused: mpsc::Receiver<Refused>,
    outbox: Arc<Outbox>,
    /// Counts as the end of the input.
    interrupted: Pin<Box<dyn Future<Output = ()> + Send>>,
}

impl Stdio {
    pub fn new(outbox: Arc<Outbox>, interrupted: impl Future<Output = ()> + Send + 'static) -> Self {
        let (stdin, refused) = checked_stdin();
        let lines =
            AsyncRwTransport::new_server(stdin, stdout()).with_max_line_length(limits::TRANSPORT_BYTES);
        Self { lines, refused, outbox, interrupted: Box::pin(interrupted) }
    }
}

fn answer(Refused { id, is_tool_call, refusal }: Refused) -> ServerJsonRpcMessage {
    if is_tool_call {
        let result = CallToolResult::from(Reply::from(Err::<Reply, _>(refusal)));
        return JsonRpcMessage::response(ServerResult::CallToolResult(result), id);
    }
    JsonRpcMessage::error(ErrorData::invalid_request(refusal.message.clone(), Some(json!(refusal))), Some(id))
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
        let message = loop {
            tokio::select! {
                biased;
                // This future may be dropped at any point, so the write is a task.
                Some(refused) = self.refused.recv() => drop(tokio::spawn(self.lines.send(answer(refused)))),
                () = &mut self.interrupted => break None,
                message = self.lines.receive() => break message,
            }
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
