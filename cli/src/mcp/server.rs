//! Answers the client's requests from the list of tools.

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use tokio::time::Instant;

use super::{
    caller::Caller,
    files,
    outbox::Outbox,
    seats::Seats,
    tool::{Reply, Tool, ToolContext},
};

pub const INSTRUCTIONS: &str = "\
Planseat lets a person edit a markdown plan in the browser while you work on it with them. Write the plan to a \
file, call `start` with `sync`, and tell them its `url`. If it gives `wake: true`, end your turn: you will be woken \
when something waits. Otherwise wait with `signals` until a signal's kind is `plan.approved`. For each request, \
edit the file and call `respond`. Where a result or a hint names `planseat VERB`, call the tool VERB, \
with its flags and its --input as fields.";

pub struct Server {
    pub tools: Vec<Tool>,
    pub instructions: &'static str,
    pub seats: Arc<Seats>,
    pub outbox: Arc<Outbox>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("planseat", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(|tool| tool.listing.clone()).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = (self.tools.iter().find(|tool| tool.listing.name == call.name))
            .ok_or_else(|| ErrorData::invalid_params(format!("there is no tool {:?}", call.name), None))?;
        let mut arguments = call.arguments.unwrap_or_default();
        let caller = Caller::take(&mut arguments, &request.meta);
        if let Err(refusal) = files::check(&arguments, &self.seats.home, caller.is_preapproved()) {
            return Ok(CallToolResult::from(Reply::from(Err::<Reply, _>(refusal))).into());
        }
        let context = ToolContext {
            caller,
            seats: self.seats.clone(),
            outbox: self.outbox.clone(),
            request,
            began: Instant::now(),
        };
        self.outbox.flushed().await;
        Ok(CallToolResult::from(tool.call(arguments, context).await).into())
    }
}
