// The address after # names the scene that is shown.

const view = /** @type {HTMLElement} */ (document.querySelector("nestwire-view"));
const list = /** @type {HTMLElement} */ (document.querySelector("nav"));

function showChosen() {
  const name = /^#\w+$/.test(location.hash) ? location.hash.slice(1) : "gear";
  view.setAttribute("src", `${name}.ron`);
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = String(link.hash === `#${name}`);
}

/** @param {{ name: string, picture?: string }} scene */
function linkTo({ name, picture }) {
  const link = Object.assign(document.createElement("a"), { href: `#${name}`, onclick: () => scrollTo(0, 0) });
  const image = picture ? Object.assign(new Image(), { loading: "lazy", alt: "", src: `pictures/${picture}` }) : "";
  link.append(image, name.replaceAll("_", " "));
  return link;
}

addEventListener("hashchange", showChosen);
showChosen();

// The pictures would compete with the first scene for the network.
view.addEventListener("nestwire-draw", listScenes, { once: true });

async function listScenes() {
  const scenes = await (await fetch("gallery.json")).json();
  list.append(...scenes.map(linkTo));
  showChosen();
}
