/** A worker that answers pings for as long as its parent lives. See lifeline.js. */

self.onmessage = ({ ports: [port] }) => {
  port.onmessage = () => port.postMessage(null);
};
