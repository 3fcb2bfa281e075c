// The script that Mattermost loads. It is no module, so it only brings in the first one.
// The build fills in that module's name and the styles, and the packer the daemon's port.
{
  const built = { port: "__HELIX_PORT__", styles: "__STYLES__" };
  let running;
  window.registerPlugin("helix", {
    initialize(registry, store) {
      // An older React never hears of a click in a shadow tree.
      if (parseInt(window.React.version) < 17)
        return console.warn("Helix's plugin needs a newer Mattermost, with React 17 or later");
      running = import("./__START__").then(({ start }) => start(registry, store, built));
      return running.then(() => undefined);
    },
    uninitialize() {
      running?.then((stop) => stop());
    },
  });
}
