function e(t){document.body.append(Object.assign(document.createElement("pageact-panel"),{title:t.config.title}))}export{e as mountLauncher};
