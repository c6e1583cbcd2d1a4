//! One address for several nodes. It never closes a connection by itself.

use planseat_tests::Node;
use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    runtime::Runtime,
    sync::watch,
};

pub struct Balancer {
    pub url: String,
    node: watch::Sender<String>,
    _runtime: Runtime,
}

impl Default for Balancer {
    fn default() -> Self {
        let (runtime, (node, chosen)) = (Runtime::new().unwrap(), watch::channel(String::new()));
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(async move {
            while let Ok((mut client, _)) = listener.accept().await {
                let address = chosen.borrow().clone();
                tokio::spawn(async move {
                    copy_bidirectional(&mut client, &mut TcpStream::connect(address).await?).await
                });
            }
        });
        Self { url, node, _runtime: runtime }
    }
}

impl Balancer {
    /// Where new connections go.
    pub fn send_to(&self, node: &Node) {
        self.node.send_replace(node.url.replace("http://", ""));
    }
}
