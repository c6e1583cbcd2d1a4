/** How each browser is started. */

type Driver = { program: string; flags: string[]; capabilities: object };

/** These turn off the requests that Firefox makes on its own. */
const FIREFOX_PREFERENCES = {
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.region.network.url": "",
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
};

export const DRIVERS: Record<string, Driver> = {
  firefox: {
    program: "geckodriver",
    flags: ["--websocket-port=0"],
    capabilities: { "moz:firefoxOptions": { prefs: FIREFOX_PREFERENCES } },
  },
  webkit: {
    program: "WebKitWebDriver",
    flags: [],
    capabilities: {},
  },
};
