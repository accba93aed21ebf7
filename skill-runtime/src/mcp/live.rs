//! Serving a live set, and notifying clients when it changes.

use std::time::Duration;

use futures_util::future::{Either, select};
use rmcp::service::SubscriptionContext;
use rmcp::{Peer, RoleServer};

use super::McpServer;
use crate::LiveSkills;
use crate::load::Derived;

/// How often to check whether the client has disconnected, while waiting for a change.
const DISCONNECT_CHECK_INTERVAL: Duration = Duration::from_secs(30);

impl McpServer {
    /// A server for a set that changes. It notifies its clients of each change.
    pub fn live(skills: &LiveSkills) -> Self {
        Self { live: Some(Derived::new(skills.clone()).into()), ..Self::new(&skills.current()) }
    }

    /// Notifies a client of changes without a subscription, in protocol versions that have
    /// sessions.
    pub(super) fn notify_of_changes(&self, peer: Peer<RoleServer>) {
        let Some(mut changes) = self.changes() else { return };
        tokio::spawn(async move {
            while !peer.is_transport_closed() {
                if tokio::time::timeout(DISCONNECT_CHECK_INTERVAL, changes.next()).await.is_ok() {
                    // Errors are ignored: the loop's condition detects a disconnected client.
                    let _ = peer.notify_tool_list_changed().await;
                    let _ = peer.notify_prompt_list_changed().await;
                    let _ = peer.notify_resource_list_changed().await;
                }
            }
        });
    }

    /// Notifies a client that has subscribed with `subscriptions/listen`.
    pub(super) async fn notify_subscriber(&self, subscription: &SubscriptionContext) {
        let Some(mut changes) = self.changes() else { return };
        while let Either::Left(_) =
            select(Box::pin(changes.next()), Box::pin(subscription.cancelled())).await
        {
            // Errors are ignored: the sink rejects kinds that the client has not subscribed to.
            let _ = subscription.sink().notify_tool_list_changed().await;
            let _ = subscription.sink().notify_prompt_list_changed().await;
            let _ = subscription.sink().notify_resource_list_changed().await;
        }
    }

    fn changes(&self) -> Option<Changes> {
        let live = self.live.as_ref()?.live.clone();
        Some(Changes { seen_version: live.versioned().0, live })
    }
}

struct Changes {
    live: LiveSkills,
    seen_version: u64,
}

impl Changes {
    /// Waits until the skills change. A reload that changes only the failures is ignored.
    async fn next(&mut self) {
        while self.live.versioned().0 == self.seen_version {
            self.live.changed().await;
        }
        self.seen_version = self.live.versioned().0;
    }
}
