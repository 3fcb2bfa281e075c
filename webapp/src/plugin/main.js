// The script that Mattermost loads. It is no module, so it only brings in the first one.
// The build fills in that module's name and the styles, and the packer the daemon's port.
{
  const built = { port: "__HELIX_PORT__", styles: "__STYLES__" };
  let running;
  window.registerPlugin("helix", {
    initialize(registry, store) {
      running = import("./__START__").then(({ start }) => start(registry, store, built));
      return running.then(() => undefined);
    },
    uninitialize() {
      running?.then((stop) => stop());
    },
  });
}
