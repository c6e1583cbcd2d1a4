//! One address for several nodes. It never closes a connection by itself.

use std::sync::Arc;

use planseat_tests::Node;
use tokio::{
    io::{copy_bidirectional, join},
    net::{TcpListener, TcpStream},
    runtime::Runtime,
    sync::watch,
    task::block_in_place,
};
use tokio_util::io::InspectReader;

pub struct Balancer {
    pub url: String,
    node: watch::Sender<String>,
    _runtime: Runtime,
}

impl Default for Balancer {
    fn default() -> Self {
        Self::inspecting(|_| {})
    }
}

impl Balancer {
    /// What a client sends waits until `inspect` has returned.
    pub fn inspecting(inspect: impl Fn(&[u8]) + Send + Sync + 'static) -> Self {
        let inspect = Arc::new(inspect);
        let (runtime, (node, chosen)) = (Runtime::new().unwrap(), watch::channel(String::new()));
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(async move {
            while let Ok((mut client, _)) = listener.accept().await {
                let (address, inspect) = (chosen.borrow().clone(), inspect.clone());
                tokio::spawn(async move {
                    let (reader, writer) = client.split();
                    let reader = InspectReader::new(reader, |bytes: &[u8]| block_in_place(|| inspect(bytes)));
                    copy_bidirectional(&mut join(reader, writer), &mut TcpStream::connect(address).await?)
                        .await
                });
            }
        });
        Self { url, node, _runtime: runtime }
    }

    /// Where new connections go.
    pub fn send_to(&self, node: &Node) {
        self.node.send_replace(node.url.replace("http://", ""));
    }
}
