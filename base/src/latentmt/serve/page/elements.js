export const element = (id) => document.getElementById(id);

export const created = (tag, properties) => Object.assign(document.createElement(tag), properties);

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
